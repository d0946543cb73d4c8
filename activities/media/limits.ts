// What model services take, at the lowest that any of them documents.

/**
 * Anthropic's limit for a request with over 20 images. It holds here from the first image on, because an image
 * cannot be changed once the model has thought about it.
 */
export const IMAGE_SIDE = 2000;
/** Far below the limit of 3.75 MB, since every later request carries the image too. */
export const IMAGE_BYTES = 750_000;
export const PDF_PAGES = 100;
export const PDF_BYTES = 10_000_000;
export const REQUEST_ATTACHMENTS = 100;
/** As base64. Bedrock takes requests of 20 MB, and the text needs room too. */
export const REQUEST_ATTACHMENT_CHARS = 18_000_000;
