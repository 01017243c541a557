fn quantity(text: &str) -> u32 {
    text.parse().unwrap()
}

fn main() {
    println!("{}", quantity("two"));
}
