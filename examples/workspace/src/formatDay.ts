export function formatDay(day: string): string {
  const date = new Date(day);
  return date.toLocaleDateString("en-US", { dateStyle: "long", timeZone: "UTC" });
}
