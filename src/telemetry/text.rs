//! Text files as people save and paste them: any common encoding, any line end, terminal debris.

use std::borrow::Cow;
use std::io::{self, Read};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use regex::Regex;

use crate::storage::{ReadAt, Storage};

const BLOCK_BYTES: u64 = 256 << 10;

/// Compiles a pattern that is written in this crate.
pub(super) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// The files that paths and globs name, each once, in order of name within a pattern.
pub fn expand(storage: &dyn Storage, patterns: &[String]) -> Result<Vec<String>> {
    let mut seen = std::collections::HashSet::new();
    let mut paths = Vec::new();
    for pattern in patterns {
        let mut matches = storage.glob(pattern).with_context(|| format!("cannot list {pattern}"))?;
        ensure!(
            !matches.is_empty(),
            "no file matches {pattern}; name a file, or a folder's files as folder/*"
        );
        matches.sort();
        paths.extend(matches.into_iter().filter(|path| seen.insert(path.clone())));
    }
    Ok(paths)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

pub fn folder_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).nth(1).unwrap_or(path)
}

/// The node that a file is named after. Only known extensions go, so that `10.0.0.7` stays whole.
pub fn node_of_file(path: &str) -> &str {
    const EXTENSIONS: [&str; 12] =
        ["txt", "log", "out", "prom", "json", "csv", "tsv", "parquet", "sdr", "sensors", "cpuinfo", "lst"];
    let name = file_name(path);
    match name.rsplit_once('.') {
        Some((stem, end)) if EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(end)) => stem,
        _ => name,
    }
}

/// The encoding that the first bytes show, and the length of its byte-order mark. UTF-8 is only a guess.
pub(super) fn encoding_of(start: &[u8]) -> Result<(&'static Encoding, usize)> {
    Ok(match start {
        [0x1f, 0x8b, ..] | [0x28, 0xb5, 0x2f, 0xfd, ..] => bail!("it is compressed; unpack it first"),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            bail!("it is a workbook or a zip file, not text; save it as CSV")
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => bail!("it is a Parquet file, not text"),
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => bail!("it is in UTF-32; save it as UTF-8"),
        [1..=255, 0, 1..=255, 0, ..] => (UTF_16LE, 0),
        [0, 1..=255, 0, 1..=255, ..] => (UTF_16BE, 0),
        _ => Encoding::for_bom(start).unwrap_or((UTF_8, 0)),
    })
}

/// Streams a file with UTF-16 turned into UTF-8, and with every line, the last too, ended by `\n`.
pub struct TextReader {
    file: Arc<dyn ReadAt>,
    offset: u64,
    utf16: Option<Decoder>,
    block: io::Cursor<Vec<u8>>,
    /// The last byte of the text so far, before line ends were changed.
    previous: u8,
}

impl TextReader {
    pub fn new(file: Arc<dyn ReadAt>) -> Result<Self> {
        let mut start = vec![0; file.size().min(8) as usize];
        file.read_at(0, &mut start)?;
        let (encoding, mark) = encoding_of(&start)?;
        let utf16 = (encoding != UTF_8).then(|| encoding.new_decoder_without_bom_handling());
        Ok(Self { file, offset: mark as u64, utf16, block: io::Cursor::default(), previous: b'\n' })
    }

    fn refill(&mut self) -> io::Result<()> {
        let mut bytes = vec![0; BLOCK_BYTES.min(self.file.size() - self.offset) as usize];
        self.file.read_at(self.offset, &mut bytes)?;
        self.offset += bytes.len() as u64;
        let is_last = self.offset == self.file.size();
        if let Some(decoder) = &mut self.utf16 {
            let mut text = String::with_capacity(decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
            // The capacity is that of the worst case, so the whole block is taken.
            let _ = decoder.decode_to_string(&bytes, &mut text, is_last);
            bytes = text.into_bytes();
        }
        if self.previous == b'\r' || memchr::memchr(b'\r', &bytes).is_some() {
            bytes.retain_mut(|byte| {
                let ends_pair = std::mem::replace(&mut self.previous, *byte) == b'\r' && *byte == b'\n';
                if *byte == b'\r' {
                    *byte = b'\n';
                }
                !ends_pair
            });
        } else if let Some(&last) = bytes.last() {
            self.previous = last;
        }
        if is_last && !matches!(self.previous, b'\r' | b'\n') {
            bytes.push(b'\n');
        }
        self.block = io::Cursor::new(bytes);
        Ok(())
    }
}

impl Read for TextReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.position() == self.block.get_ref().len() as u64 && self.offset < self.file.size() {
            self.refill()?;
        }
        self.block.read(buffer)
    }
}

/// A cell's bytes, cleaned. What is not UTF-8 is read as Windows-1252.
pub fn clean_bytes(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => clean(text),
        Err(_) => clean(&WINDOWS_1252.decode_without_bom_handling(bytes).0).into_owned().into(),
    }
}

/// One line or cell as it looked on screen, without padding.
pub fn clean(text: &str) -> Cow<'_, str> {
    static TERMINAL_CODES: LazyLock<Regex> =
        LazyLock::new(|| regex(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07]*\x07"));
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.trim_ascii().into();
    }
    let plain = |character: char| match character {
        '\0' | '\x1a' | '\u{200b}' | '\u{feff}' => None,
        '\u{a0}' | '\u{2009}' | '\u{202f}' | '\u{3000}' => Some(' '),
        '\u{2212}' => Some('-'),
        // The full-width forms of ASCII.
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(u32::from(character) - 0xfee0),
        _ => Some(character),
    };
    let text: String = TERMINAL_CODES.replace_all(text, "").chars().filter_map(plain).collect();
    text.trim().to_owned().into()
}

/// A small file or a pipe, which is UTF-8 unless a byte-order mark says otherwise. Other bytes become U+FFFD.
pub fn read_text(storage: &dyn Storage, path: &str, max_bytes: u64) -> Result<String> {
    let bytes = storage.read_start(path, max_bytes + 1)?;
    ensure!(bytes.len() as u64 <= max_bytes, "it is past the limit of {} KiB", max_bytes >> 10);
    Ok(UTF_8.decode(&bytes).0.into_owned())
}

/// Lines that end in LF, CR LF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Whether a cell says that there is no value.
pub fn is_missing(cell: &str) -> bool {
    const WORDS: [&str; 9] = ["", "na", "n/a", "nan", "null", "none", "#n/a", "<na>", "-"];
    cell.len() <= 4 && WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell))
}
