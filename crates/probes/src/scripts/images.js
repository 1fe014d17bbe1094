// Loads pictures and reports their state.
(() => {
  const { dom } = __sitegauge;
  const PATIENCE_MS = 5000;

  /** @param {HTMLImageElement} image */
  const decodes = (image) =>
    image.decode().then(
      () => true,
      () => false,
    );

  /** `naturalWidth` is divided by a srcset candidate's density; a plain copy from the cache is not. @param {HTMLImageElement} image */
  function pixelWidth(image) {
    if (/\.svgz?([?#]|$)|^data:image\/svg/i.test(image.currentSrc)) return 0;
    if (image.currentSrc === image.src && !image.srcset) return image.naturalWidth;
    const copy = Object.assign(new Image(), { src: image.currentSrc });
    return copy.naturalWidth || image.naturalWidth;
  }

  return {
    async load() {
      const waiting = dom
        .all("img")
        .filter((image) => image instanceof HTMLImageElement)
        .filter((image) => !image.complete && image.checkVisibility());
      const lazy = waiting.filter((image) => image.loading === "lazy");
      for (const image of lazy) image.loading = "eager";
      await Promise.race([Promise.all(waiting.map(decodes)), dom.pause(PATIENCE_MS)]);
      for (const image of lazy) image.loading = "lazy";
    },

    /** @param {null} _ @param {(HTMLImageElement | null)[]} images */
    inspect: (_, images) =>
      Promise.all(
        images.map(async (image) => {
          if (!image?.isConnected || !(image.currentSrc || image.src)) return null;
          const { complete, naturalWidth } = image;
          // A vector picture without a size of its own has no natural width.
          const decoded = complete && (naturalWidth > 0 || (await decodes(image)));
          return {
            source: (image.currentSrc || image.src).slice(0, 2000),
            complete,
            decoded,
            width: decoded ? pixelWidth(image) : 0,
          };
        }),
      ),
  };
})();
