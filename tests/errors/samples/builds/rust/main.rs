fn main() {
    let price: u32 = "free";
}
