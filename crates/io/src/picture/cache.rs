//! Pictures that are kept once they have been decoded.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Losses, Picture};
use crate::Error;

pub(crate) struct PictureCache {
    pictures: Vec<OnceLock<(Picture, Losses)>>,
    /// The bytes that may still be taken.
    room: AtomicUsize,
}

impl PictureCache {
    pub(crate) fn new(count: usize, bytes: usize) -> Self {
        Self { pictures: vec![OnceLock::new(); count], room: AtomicUsize::new(bytes) }
    }

    /// Picture `row`, which is kept if there is room for it.
    pub(crate) fn get_or(
        &self,
        row: usize,
        decode: impl FnOnce() -> Result<(Picture, Losses), Error>,
    ) -> Result<(Picture, Losses), Error> {
        if let Some(known) = self.pictures[row].get() {
            return Ok(known.clone());
        }
        let (picture, losses) = decode()?;
        let take = |room: usize| room.checked_sub(picture.pixels().len());
        if self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take).is_ok() {
            self.pictures[row].get_or_init(|| (picture.clone(), losses));
        }
        Ok((picture, losses))
    }
}
