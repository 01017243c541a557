package main

func main() {
	println(price)
	println(count)
}
