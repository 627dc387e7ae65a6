// SPDX-License-Identifier: GPL-2.0-only

// An HTTP server that answers in compressed JSON, with clients that keep it busy over loopback.
package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
)

const clients, requests = 8, 1000

func answer(writer http.ResponseWriter, request *http.Request) {
	rows := map[string]int{}
	for i := 0; i < 200; i++ {
		rows[fmt.Sprint(request.URL.Path, i)] = i
	}
	writer.Header().Set("Content-Encoding", "gzip")
	packed := gzip.NewWriter(writer)
	json.NewEncoder(packed).Encode(rows)
	packed.Close()
}

func main() {
	server := httptest.NewServer(http.HandlerFunc(answer))
	var running sync.WaitGroup
	for client := 0; client < clients; client++ {
		running.Add(1)
		go func() {
			defer running.Done()
			for i := 0; i < requests; i++ {
				response, err := http.Get(fmt.Sprint(server.URL, "/", i))
				if err != nil {
					panic(err)
				}
				io.Copy(io.Discard, response.Body)
				response.Body.Close()
			}
		}()
	}
	running.Wait()
}
