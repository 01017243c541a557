console.log("start");
import { total } from "./cart.js";
total();
