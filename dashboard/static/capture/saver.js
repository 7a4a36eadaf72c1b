/** The data saver: a smaller picture that keeps the original's EXIF, and so its place and time. */

const LONGEST_SIDE = 1600;
const APP1 = 0xffe1;
const EXIF = 0x45786966;
const ORIENTATION = 0x0112;

/** Anything but a JPEG that really gets smaller is sent as it is. */
export async function shrink(file) {
  try {
    const head = new DataView(await file.slice(0, 2 ** 18).arrayBuffer());
    if (head.getUint16(0) !== 0xffd8) return file;
    const picture = await createImageBitmap(file); // upright
    const scale = Math.min(1, LONGEST_SIDE / Math.max(picture.width, picture.height));
    const canvas = new OffscreenCanvas(
      Math.round(picture.width * scale),
      Math.round(picture.height * scale),
    );
    const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
    context.drawImage(picture, 0, 0, canvas.width, canvas.height);
    picture.close();
    const small = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 });
    const joined = new Blob([small.slice(0, 2), uprightExif(head), small.slice(2)], {
      type: small.type,
    });
    return joined.size < file.size ? joined : file;
  } catch {
    return file;
  }
}

/** The EXIF segment, with its orientation reset, since the pixels have been turned. */
function uprightExif(head) {
  for (let at = 2; head.getUint16(at) >= 0xffe0; at += 2 + head.getUint16(at + 2)) {
    if (head.getUint16(at) !== APP1 || head.getUint32(at + 4) !== EXIF) continue;
    const tiff = at + 10;
    const little = head.getUint16(tiff) === 0x4949;
    const directory = tiff + head.getUint32(tiff + 4, little);
    for (let index = 0; index < head.getUint16(directory, little); index += 1) {
      const entry = directory + 2 + 12 * index;
      if (head.getUint16(entry, little) === ORIENTATION) head.setUint16(entry + 8, 1, little);
    }
    return new Uint8Array(head.buffer, at, 2 + head.getUint16(at + 2));
  }
  return new Uint8Array();
}
