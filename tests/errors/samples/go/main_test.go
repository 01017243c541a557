package main

import "testing"

func TestPrice(t *testing.T) {
	t.Run("empty cart", func(t *testing.T) { (&Cart{}).Price(3) })
}
