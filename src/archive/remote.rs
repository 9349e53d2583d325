//! Lists an archive on a server, by the rules of DuckDB's httpfs.
//!
//! An object store such as S3 has keys but no folders: a glob lists files alone, and a name without a wildcard
//! comes back whether it exists or not. A web server cannot be globbed at all, so its index pages are read.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::listing::{Container, Lister};
use super::{ArchiveError, Problem, Result, partition};
use crate::calendar::month_start;

const INDEX_PAGE_BYTES: u64 = 16 << 20;
/// From a root: an unpacked tar's folder, month, plugin, metric, and two levels to spare.
const DEEPEST_FOLDER: usize = 6;

static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)<a\s[^>]*?href\s*=\s*["']([^"'?#]+)["']"#).expect("a valid pattern"));

impl Lister<'_> {
    pub fn visit_url(&mut self, url: &str) -> Result<()> {
        let address = partition::without_query(url);
        let is_web = ["http://", "https://"].iter().any(|scheme| url.starts_with(scheme));
        let is_glob = address.contains(['*', '[']);
        if is_web && address.contains('*') {
            let remedy =
                "has a wildcard, which a web server cannot expand; give its folder or a list of URLs";
            Err(ArchiveError::Path { path: url.into(), problem: Problem::Content(remedy.into()) })
        } else if is_glob && !is_web {
            self.glob(url)?.iter().try_for_each(|key| self.visit_file(key))?;
            self.visit_keys(address)
        } else if partition::in_month(url)
            .is_some_and(|month| partition::plugin_and_metric(month.below).is_some())
        {
            self.visit_file(url)
        } else if partition::tar_stem(url).is_some() || partition::tar_stem(parent(address)).is_some() {
            // Repositories also serve a file as `22-08.tar/content`.
            self.visit_tar(url, true)
        } else if is_web {
            self.visit_index(partition::trim(address), DEEPEST_FOLDER)
        } else {
            self.visit_keys(address)
        }
    }

    /// The keys under a prefix that would be found in a local folder of that name.
    fn visit_keys(&mut self, prefix: &str) -> Result<()> {
        let prefix = partition::trim(prefix);
        let (depth, is_in_month) = (prefix.split('/').count(), partition::in_month(prefix).is_some());
        for key in self.glob(&format!("{prefix}/**"))? {
            let below: Vec<_> = key.split('/').skip(depth).collect();
            let is_found = match below[..] {
                _ if is_in_month => true,
                [_file] => true,
                [unpacked, folder, _, ..] if month_start(unpacked).is_some() => {
                    partition::in_month(folder).is_some()
                }
                [folder, ..] => partition::in_month(folder).is_some(),
                [] => false,
            };
            if is_found {
                self.visit_file(&key)?;
            }
        }
        Ok(())
    }

    fn visit_index(&mut self, folder: &str, levels_left: usize) -> Result<()> {
        let month = partition::in_month(folder);
        if month
            .as_ref()
            .is_some_and(|month| self.copy(month.label, Container::Folder, month.folder).is_none())
        {
            return Ok(());
        }
        for link in self.links(folder)? {
            let url = format!("{folder}/{}", partition::trim(&link));
            let name = partition::name(&url);
            let is_wanted = match name.strip_prefix("metric=") {
                Some(metric) => (self.wanted_metric)(metric),
                None => partition::in_month(&url).is_some() || month_start(name).is_some(),
            };
            if !link.ends_with('/') {
                self.visit_file(&url)?;
            } else if is_wanted && levels_left > 0 && !partition::is_hidden(name) {
                self.visit_index(&url, levels_left - 1)?;
            }
        }
        Ok(())
    }

    /// The names of the files and folders that an index page lists. A folder's ends in `/`.
    fn links(&self, folder: &str) -> Result<BTreeSet<String>> {
        let page = self.storage.read_start(&format!("{folder}/"), INDEX_PAGE_BYTES).map_err(|error| {
            let remedy =
                "A tree on a web server needs index pages; without them, give a list of its files or tars";
            ArchiveError::Path { path: folder.into(), problem: Problem::Io(format!("{error}. {remedy}")) }
        })?;
        let own_path = format!("/{}/", folder.splitn(4, '/').nth(3).unwrap_or_default()).replace("//", "/");
        let page = String::from_utf8_lossy(&page).replace("%3D", "=").replace("%3d", "=");
        let links = LINK.captures_iter(&page).filter_map(|link| {
            let link = link.get(1)?.as_str();
            let name = link.strip_prefix(&own_path).or(link.strip_prefix("./")).unwrap_or(link);
            // Nothing outside the folder is ever followed.
            let is_child = !matches!(partition::trim(name), "" | "." | "..")
                && !partition::trim(name).contains(['/', ':']);
            is_child.then(|| name.to_owned())
        });
        Ok(links.collect())
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}
