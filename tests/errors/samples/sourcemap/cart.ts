type Cart = { items: number[] };

function totalPrice(cart: Cart): number {
  return cart.items.reduce((sum, price) => sum + price, 0);
}

function checkout(carts: Cart[]): number {
  return totalPrice(carts[0]) + totalPrice(carts[1]);
}

console.log(checkout(JSON.parse("[{}, {}]")));
