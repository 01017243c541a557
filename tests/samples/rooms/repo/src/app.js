const express = require("express");

const { readFilters } = require("./filters");
const rooms = require("./rooms.json");
const { search } = require("./search");

const app = express();

app.get("/rooms", (request, response) => {
  const filters = readFilters(request.query);
  if (Number.isNaN(filters.people)) {
    return response.status(400).json({ error: "people must be a number" });
  }
  response.json({ rooms: search(rooms, filters).map((room) => room.name) });
});

module.exports = { app };
