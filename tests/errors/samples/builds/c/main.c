int main(void) {
    return price;
}
