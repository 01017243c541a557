const assert = require("node:assert/strict");
const request = require("supertest");

const { app } = require("../src/app");

describe("GET /rooms", () => {
  it("lists the smallest room that fits first", async () => {
    const response = await request(app).get("/rooms?people=6").expect(200);
    assert.deepEqual(response.body.rooms, ["Cedar", "Dock", "Atrium"]);
  });

  it("lists only rooms with all the equipment", async () => {
    const response = await request(app).get("/rooms?equipment=camera&equipment=screen").expect(200);
    assert.deepEqual(response.body.rooms, ["Cedar"]);
  });

  it("refuses a size that is not a number", async () => {
    await request(app).get("/rooms?people=several").expect(400);
  });
});
