/** Replaces the signature of edited reasoning. It is valid base64. */
export const EDITED_SIGNATURE = "WeirEditedReason";
