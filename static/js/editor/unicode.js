// Unicode string helpers. The server's span offsets count code points; JavaScript strings count UTF-16 units.
export const countCodePoints = (text) => Array.from(text).length;

export const splitGraphemes = (text) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
