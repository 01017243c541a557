package main

import (
	"net/http/httptest"

	"github.com/gin-gonic/gin"
)

type Stock struct{ counts map[string]int }

func (stock *Stock) Add(sku string) {
	stock.counts[sku]++
}

func main() {
	router := gin.Default()
	router.POST("/stock/:sku", func(c *gin.Context) { new(Stock).Add(c.Param("sku")) })
	for _, path := range []string{"/stock/tea", "/stock/jam"} {
		router.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("POST", path, nil))
	}
}
