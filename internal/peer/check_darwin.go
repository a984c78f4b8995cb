package peer

import "net"

func checkClient(net.Conn, int) error { return nil }

func checkServer(net.Conn, int) error { return nil }
