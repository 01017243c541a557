console.log("start");
import "./absent.js";
