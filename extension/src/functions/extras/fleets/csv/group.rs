//! Files that one `read_csv` can serve. Planning costs far more for each of those than for each file.

use std::collections::HashMap;

use encoding_rs::{UTF_8, UTF_16LE};
use harvest_kernels::fleets::csv_layout::spelling::Spelling;
use harvest_kernels::fleets::csv_layout::{Field, Header, Sample};

#[derive(Clone, Copy, PartialEq)]
pub enum Decoding {
    ByDuckDb(&'static str),
    /// For an encoding that DuckDB lacks.
    ByUs(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub struct Dialect {
    pub decoding: Decoding,
    pub delimiter: char,
    pub is_flux: bool,
    pub has_quoted_line_ends: bool,
}

pub struct File {
    pub path: String,
    pub header: Header,
    pub fields: Vec<Field>,
    /// Its sample was regular, and leaves the rest of it for DuckDB to check.
    pub is_strict: bool,
}

/// Files that follow each other, and spell alike the columns that they share.
pub struct Group {
    pub dialect: Dialect,
    pub files: Vec<File>,
    pub columns: Vec<(String, Spelling)>,
    /// Each column's place, by its name in lower case.
    places: HashMap<String, usize>,
}

impl Group {
    /// Adds a file to the last group, or starts another. `label` is the encoding as the user named it.
    pub fn add(
        groups: &mut Vec<Self>,
        path: String,
        sample: Sample,
        fields: Vec<Field>,
        label: Option<&str>,
    ) {
        let dialect = Dialect {
            decoding: match sample.encoding {
                encoding if encoding == UTF_8 => Decoding::ByDuckDb("utf-8"),
                encoding if encoding == UTF_16LE => Decoding::ByDuckDb("utf-16"),
                _ if label.is_some_and(|label| label.eq_ignore_ascii_case("latin-1")) => {
                    Decoding::ByDuckDb("latin-1")
                }
                encoding => Decoding::ByUs(encoding.name()),
            },
            delimiter: sample.delimiter.into(),
            is_flux: sample.header.is_flux(),
            has_quoted_line_ends: sample.has_quoted_line_ends,
        };
        let file =
            File { path, is_strict: sample.is_regular && !sample.is_whole, header: sample.header, fields };
        let mut group = groups.pop_if(|last| last.takes(dialect, &file)).unwrap_or_else(|| Self {
            dialect,
            files: Vec::new(),
            columns: Vec::new(),
            places: HashMap::new(),
        });
        for Field { name, spelling, .. } in &file.fields {
            let place = *group.places.entry(name.to_ascii_lowercase()).or_insert(group.columns.len());
            match group.columns.get_mut(place) {
                Some((_, shared)) => *shared = shared.shared_with(*spelling).unwrap_or(*shared),
                None => group.columns.push((name.clone(), *spelling)),
            }
        }
        group.files.push(file);
        groups.push(group);
    }

    pub fn place(&self, field: &Field) -> Option<usize> {
        self.places.get(&field.name.to_ascii_lowercase()).copied()
    }

    fn takes(&self, dialect: Dialect, file: &File) -> bool {
        let fits = |field: &Field| {
            self.place(field).is_none_or(|place| self.columns[place].1.shared_with(field.spelling).is_some())
        };
        self.dialect == dialect && file.fields.iter().all(fits)
    }
}
