/** What preload.js leaves in the page's own world. */
declare var __sitegaugePreload: { timers(): { soon: number; next: number | null }; holdSockets(): void };
