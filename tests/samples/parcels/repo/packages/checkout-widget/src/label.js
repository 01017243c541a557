const pounds = new Intl.NumberFormat("en-GB", { style: "currency", currency: "GBP" });

export function quoteLabel({ pence, days }) {
  const arrival = days === 1 ? "tomorrow" : `in ${days} days`;
  return `${pounds.format(pence / 100)}, arrives ${arrival}`;
}
