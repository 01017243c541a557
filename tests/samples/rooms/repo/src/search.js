function suits(room, { people, equipment }) {
  return room.seats >= people && equipment.every((item) => room.equipment.includes(item));
}

// The smallest room comes first, so that large ones stay free.
function search(rooms, filters) {
  return rooms.filter((room) => suits(room, filters)).sort((a, b) => a.seats - b.seats);
}

module.exports = { search };
