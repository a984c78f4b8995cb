package peer

import (
	"encoding/binary"
	"net/netip"
	"slices"
	"testing"
)

// macRecords lays out one socket as XNU's headers do. A uid of -1 is a closed one.
func macRecords(local, remote netip.AddrPort, uid int) []byte {
	record := func(length, kind uint32) []byte {
		b := make([]byte, (length+7)/8*8)
		binary.NativeEndian.PutUint32(b, length)
		binary.NativeEndian.PutUint32(b[4:], kind)
		return b
	}
	ends, sock := record(104, 0x10), record(104, 0x01)
	binary.BigEndian.PutUint16(ends[16:], remote.Port())
	binary.BigEndian.PutUint16(ends[18:], local.Port())
	size := local.Addr().BitLen() / 8
	ends[44] = map[int]byte{4: 1, 16: 2}[size]
	copy(ends[64-size:], remote.Addr().AsSlice())
	copy(ends[80-size:], local.Addr().AsSlice())
	if uid >= 0 {
		binary.NativeEndian.PutUint16(sock[16:], 1)
		binary.NativeEndian.PutUint32(sock[64:], uint32(uid))
	}
	return slices.Concat(ends, sock, record(32, 0x02), record(204, 0x20))
}

func TestOwnersInTheTableOfMacOS(t *testing.T) {
	const us, other = 501, 502
	at := netip.MustParseAddrPort
	hub, hub6 := at("127.0.0.1:1029"), at("[::1]:1029")
	header := append(binary.NativeEndian.AppendUint32(nil, 24), make([]byte, 20)...)
	table := slices.Concat(header,
		macRecords(hub, at("127.0.0.1:50001"), us), macRecords(at("127.0.0.1:50001"), hub, other),
		macRecords(at("127.0.0.1:50002"), hub, us), macRecords(at("127.0.0.1:50003"), hub, -1),
		macRecords(at("[::1]:50002"), hub6, other), header)
	for _, c := range []struct {
		table         []byte
		local, remote netip.AddrPort
		want          int
	}{
		{table, at("127.0.0.1:50001"), hub, other},
		{table, at("127.0.0.1:50002"), hub, us},
		{table, at("[::1]:50002"), hub6, other},
		{table, at("127.0.0.1:50003"), hub, -1},
		{table, at("127.0.0.2:50002"), hub, -1},
		{table[:900], at("127.0.0.1:50002"), hub, -1},
		{header, at("127.0.0.1:50002"), hub, us},
	} {
		got := -1
		if found := findInTable(c.table, c.local, c.remote, us); found != nil {
			got = found.uid
		}
		if got != c.want {
			t.Errorf("in %d bytes, %v belongs to %d, want %d", len(c.table), c.local, got, c.want)
		}
	}
}
