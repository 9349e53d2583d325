//! The node that a file belongs to, where its contents name none.

use std::sync::LazyLock;

use regex::Regex;

use super::columns::{NODE, is_among};
use super::files::folder_keys;
use super::text::{file_name, node_of_file, regex};

/// For each file, its name without any date, or else that of the nearest folder that has one left.
///
/// A word that all the files share, as in `*/cpuinfo`, gives way to folders that differ. Otherwise a file's node
/// does not depend on the other files.
pub fn of_files(paths: &[String]) -> Vec<String> {
    let candidates: Vec<_> = paths.iter().map(|path| candidates(path)).collect();
    let is_shared_word = |depth: &usize| {
        let word = candidates[0].get(*depth).filter(|name| !name.contains(|c: char| c.is_ascii_digit()));
        word.is_some() && candidates.iter().all(|names| names.get(*depth) == word)
    };
    let name = |names: &Vec<String>, depth: usize| {
        names.get(depth).or(names.first()).map_or("unnamed", String::as_str).to_owned()
    };
    let Some(first) = candidates.first() else { return Vec::new() };
    let depth = (0..).take_while(is_shared_word).count();
    let differs = candidates.iter().any(|names| names.get(depth) != first.get(depth));
    candidates.iter().map(|names| name(names, if differs { depth } else { 0 })).collect()
}

/// The names in a path that could be a node's, innermost first.
fn candidates(path: &str) -> Vec<String> {
    static NO_NODE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"(?ix)^(
                | .*=.* | (1[5-9]|[23]\d)-(0[1-9]|1[0-2])
                | (part|data|chunk)[-_.]\d.*                   # as Spark, Dask and DuckDB number their files
                | (jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?
                    |nov(ember)?|dec(ember)?)([-_\ ]?20\d\d)?
            )$",
        )
    });
    if let Some((_, node)) = folder_keys(path).find(|(key, _)| is_among(key, NODE)) {
        return vec![node.to_owned()];
    }
    let folders = &path[..path.len() - file_name(path).len()];
    let undated = without_dates(format!("{folders}{}", node_of_file(path)));
    let names = undated.rsplit(['/', '\\']).map(|name| name.trim_matches(['-', '_', '.', ' ']));
    names.filter(|name| !NO_NODE.is_match(name)).map(str::to_owned).collect()
}

fn without_dates(mut path: String) -> String {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        let (year, month, day) = (r"20[0-4]\d", "(?:0[1-9]|1[0-2])", r"(?:0[1-9]|[12]\d|3[01])");
        let clock = r"(?:[-T_ ]?[0-2]\d(?:[-_:.]?[0-5]\d){1,2}Z?|T[0-2]\d)?";
        let days = ["-", "_", r"\.", "/", ""].map(|gap| format!("{year}{gap}{month}{gap}{day}")).join("|");
        let days = format!("(?:{days})(?:[-_](?:{days}))?{clock}");
        let year_last = format!(r"{day}[-_.]{day}[-_.]{year}{clock}");
        // Shorter forms must stand apart, since `cn200101` is a node.
        let apart = format!(r"{year}[-_./]{month}|20[12]\d{month}|1[3-9]\d{{8}}(?:\d{{3}})?");
        regex(&format!(r"(?:(^|\D)(?:{days}|{year_last})|(^|[_/\\ ]|\D[-.])(?:{apart}))($|[^0-9A-Za-z])"))
    });
    while DATE.is_match(&path) {
        path = DATE.replace(&path, "$1$2$3").into_owned();
    }
    path
}
