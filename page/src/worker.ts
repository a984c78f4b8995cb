// Opens the session that a notification is about.

interface NotificationClick {
  notification: Notification;
  waitUntil(work: Promise<unknown>): void;
}

interface Tab {
  focus(): Promise<Tab>;
  postMessage(hash: string): void;
}

/** The little of a worker's scope that is used; its own typings clash with the page's. */
const scope = self as unknown as {
  addEventListener(type: "notificationclick", listener: (event: NotificationClick) => void): void;
  clients: { matchAll(options: object): Promise<Tab[]>; openWindow(url: string): Promise<unknown> };
};

async function show(hash: string): Promise<void> {
  const [tab] = await scope.clients.matchAll({ type: "window", includeUncontrolled: true });
  if (tab) (await tab.focus()).postMessage(hash);
  else await scope.clients.openWindow(`./${hash}`);
}

scope.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(event.notification.data));
});
