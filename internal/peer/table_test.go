package peer

import (
	"encoding/binary"
	"errors"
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
	t.Setenv(soleUserKey, "1") // It counts for nothing while the table can be read.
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
	} {
		got := -1
		found, err := findInTable(c.table, c.local, c.remote, us)
		if found != nil {
			got = found.uid
		}
		if got != c.want || err != nil {
			t.Errorf("in %d bytes, %v belongs to %d (%v), want %d", len(c.table), c.local, got, err, c.want)
		}
	}
}

func TestAHiddenTablePassesNobodyUnlessTold(t *testing.T) {
	const us = 501
	client, hub := netip.MustParseAddrPort("127.0.0.1:50001"), netip.MustParseAddrPort("127.0.0.1:1029")
	t.Setenv(soleUserKey, "")
	if found, err := findInTable(nil, client, hub, us); found != nil || !errors.Is(err, errHidden) {
		t.Errorf("by default: %v, %v", found, err)
	}
	t.Setenv(soleUserKey, "1")
	if found, err := findInTable(nil, client, hub, us); found == nil || found.uid != us {
		t.Errorf("for a sole user: %v, %v", found, err)
	}
}
