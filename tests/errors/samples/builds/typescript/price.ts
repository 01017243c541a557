export const price: number = "free";
export const count: string = 1;
