// SPDX-License-Identifier: GPL-2.0-only

// An HTTP server that answers its own requests, over the loopback interface, with gzipped JSON.
package main

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
)

func answer(writer http.ResponseWriter, request *http.Request) {
	rows := map[string][]string{}
	for i := 0; i < 300; i++ {
		rows[strconv.Itoa(i)] = []string{request.URL.Path, request.UserAgent()}
	}
	writer.Header().Set("Content-Encoding", "gzip")
	packer := gzip.NewWriter(writer)
	json.NewEncoder(packer).Encode(rows)
	packer.Close()
}

func ask(server *httptest.Server) {
	response, err := server.Client().Get(server.URL)
	if err != nil {
		panic(err)
	}
	body, _ := io.ReadAll(response.Body)
	response.Body.Close()
	if err = json.Unmarshal(body, &map[string][]string{}); err != nil {
		panic(err)
	}
}

func main() {
	server := httptest.NewServer(http.HandlerFunc(answer))
	var clients sync.WaitGroup
	for i := 0; i < 4; i++ {
		clients.Add(1)
		go func() {
			for request := 0; request < 500; request++ {
				ask(server)
			}
			clients.Done()
		}()
	}
	clients.Wait()
}
