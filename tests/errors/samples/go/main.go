package main

import (
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime/debug"
	"strings"
)

type Cart struct{ prices []int }

func (cart *Cart) Price(index int) int {
	return cart.prices[index]
}

func depth() int {
	return depth() + 1
}

func recovered() {
	if problem := recover(); problem != nil {
		log.Printf("panic recovered: %v\n%s", problem, debug.Stack())
	}
}

func main() {
	cart := &Cart{}
	switch os.Args[1] {
	case "crash":
		cart.Price(3)
	case "library":
		println(strings.Repeat("*", -len(os.Args)))
	case "recovered":
		defer recovered()
		cart.Price(3)
	case "overflow":
		debug.SetMaxStack(1 << 16)
		depth()
	case "server":
		server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			cart.Price(len(r.URL.Path))
		}))
		http.Get(server.URL + "/a")
		http.Get(server.URL + "/abc")
	}
}
