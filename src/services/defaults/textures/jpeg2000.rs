//! A picture as the raw JPEG 2000 codestream that viewers read.

use super::Picture;
use openjp2::{Codec, OPJ_CLRSPC_SRGB, OPJ_CODEC_J2K, OPJ_RLCP, Stream};
use openjp2::{opj_cparameters_t, opj_image, opj_image_comptparm};
use std::io;

/// Viewers decode the start of a stream at up to five halvings.
const RESOLUTIONS: i32 = 6;
/// Viewers expect about half a byte a pixel. Smaller pictures are kept exact.
const LOSSY_FROM_SIDE: usize = 512;
const COMPRESSION: f32 = 6.0;

impl Picture {
    pub fn encode(&self) -> io::Result<Vec<u8>> {
        let failed = || io::Error::other("the JPEG 2000 encoder failed");
        // An alpha channel would have viewers sort and blend what is opaque.
        let channels = if self.pixels.iter().all(|pixel| pixel.w > 0.999) { 3 } else { 4 };
        let (w, h) = (self.side as u32, self.side as u32);
        let layout = opj_image_comptparm { dx: 1, dy: 1, w, h, prec: 8, ..Default::default() };
        let mut image =
            opj_image::create(&vec![layout; channels], OPJ_CLRSPC_SRGB).ok_or_else(failed)?;
        (image.x1, image.y1) = (w, h);
        for (channel, samples) in image.comps_data_mut_iter().ok_or_else(failed)?.enumerate() {
            for (sample, pixel) in samples.iter_mut().zip(&self.pixels) {
                *sample = (pixel[channel].clamp(0.0, 1.0) * 255.0).round() as i32;
            }
        }

        let mut parameters = opj_cparameters_t::default();
        (parameters.numresolution, parameters.prog_order) = (RESOLUTIONS, OPJ_RLCP);
        (parameters.tcp_numlayers, parameters.cp_disto_alloc, parameters.tcp_mct) = (1, 1, 1);
        if self.side >= LOSSY_FROM_SIDE {
            parameters.tcp_rates[0] = COMPRESSION;
        }
        // The encoder's safe interface writes only to files.
        let file = tempfile::NamedTempFile::new()?;
        let mut stream = Stream::new_file(file.path(), 1 << 16, false)?;
        let mut codec = Codec::new_encoder(OPJ_CODEC_J2K).ok_or_else(failed)?;
        let encoded = codec.setup_encoder(&mut parameters, &mut image) != 0
            && codec.start_compress(&mut image, &mut stream) != 0
            && codec.encode(&mut stream) != 0
            && codec.end_compress(&mut stream) != 0;
        stream.flush()?;
        if encoded { std::fs::read(file.path()) } else { Err(failed()) }
    }
}
