class Shop {
    int price = "free";
}
