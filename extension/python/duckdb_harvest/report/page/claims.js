// Filters the claims by status and by words.

const claimFilter = document.getElementById("claim-filter");

function filterClaims() {
  const chosen = new FormData(claimFilter);
  const words = chosen.get("words").toLowerCase().split(/\s+/);
  const rows = [...document.querySelectorAll("#claims tbody tr")];
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = !chosen.getAll("status").includes(row.dataset.status) || !words.every((word) => text.includes(word));
  }
  document.getElementById("claim-count").textContent = `${rows.filter((row) => !row.hidden).length} of ${rows.length} claims`;
}

if (claimFilter) {
  claimFilter.addEventListener("input", filterClaims);
  claimFilter.addEventListener("submit", (event) => event.preventDefault());
  filterClaims();
}
