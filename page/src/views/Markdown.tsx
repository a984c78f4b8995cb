import DOMPurify from "dompurify";
import markdownIt from "markdown-it";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

// Raw HTML stays text, and an image would tell its server that it was seen.
const markdown = markdownIt({ html: false, linkify: true, breaks: true }).disable("image");
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = (url: string): boolean => /^https?:\/\//i.test(url);
// The page's policy allows no style attribute, which a table's alignment would be.
markdown.renderer.rules.th_open = () => "<th>";
markdown.renderer.rules.td_open = () => "<td>";

export function Markdown({ text }: { text: string }): JSX.Element {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const content = DOMPurify.sanitize(markdown.render(text), {
      ALLOWED_ATTR: ["href", "start"],
      RETURN_DOM_FRAGMENT: true,
    });
    if (!content) return;
    for (const link of content.querySelectorAll("a")) {
      Object.assign(link, { target: "_blank", rel: "noreferrer", title: link.href });
    }
    element.current?.replaceChildren(content);
  }, [text]);
  return <div class="markdown" ref={element} />;
}
