import vue from "@vitejs/plugin-vue";
import { mockApi } from "./mock-api.js";

export default {
  plugins: [vue(), mockApi()],
  build: { sourcemap: true, chunkSizeWarningLimit: 800 },
  css: { devSourcemap: true },
  server: { watch: { ignored: ["**/.sitegauge/**", "**/dist*/**"] } },
};
