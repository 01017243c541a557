function total(cart) {
  return cart.items.length;
}
try {
  [{}].forEach((cart) => { total(cart); });
} catch (error) {
  print(`${error}\n${error.stack}`);
}
