function readFilters(query) {
  return {
    people: Number(query.people ?? 1),
    equipment: query.equipment ?? [],
  };
}

module.exports = { readFilters };
