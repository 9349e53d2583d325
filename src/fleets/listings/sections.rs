//! Divides the output of a parallel shell among its nodes, and notices where a command failed.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use anyhow::{Result, bail, ensure};
use regex::Regex;

use crate::fleets::text::{node_of_file, regex};

/// A heading of a few bytes can name any number of nodes, and each gets its own copy of the lines.
const MAX_LINES: usize = 1_000_000;

#[derive(Default)]
pub struct Section<'a> {
    /// `None` for the lines that belong to no named node.
    pub node: Option<String>,
    pub lines: Vec<&'a str>,
    /// An error interrupted the listing, so what it lacks proves nothing.
    pub has_failed: bool,
}

type LinesByNode<'a> = BTreeMap<Option<String>, Vec<&'a str>>;

pub fn whole<'a>(lines: &[&'a str]) -> Vec<Section<'a>> {
    sections(BTreeMap::from([(None, lines.to_vec())]))
}

/// `cn1: ...`, as pdsh, clush, xdsh and rvitals print each line.
pub fn by_prefix<'a>(lines: &[&'a str]) -> Vec<Section<'a>> {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| regex(r"^(\w[\w.-]*)\s*:(?:\s+|$|PowerPC)"));
    const NO_NODES: [&str; 6] = ["error", "warning", "fatal", "clush", "ssh", "ls"];
    let mut nodes = LinesByNode::new();
    for &line in lines {
        let node = PREFIX.captures(line).map(|found| found.extract::<1>().1[0]);
        // `CPU0: PowerPC,POWER9@0 {` is a label in device-tree source.
        let is_label = line.contains('@') && line.ends_with('{');
        match node.filter(|node| !is_label && !NO_NODES.iter().any(|word| word.eq_ignore_ascii_case(node))) {
            Some(node) => {
                let rest = line.split_once(':').map_or(line, |(_, rest)| rest.trim_start());
                nodes.entry(Some(node.to_owned())).or_default().push(rest);
            }
            None => nodes.entry(None).or_default().push(line),
        }
    }
    sections(nodes)
}

/// Names between two rules (xcoll, dshbak, clush -b), `==> cn1 <==` (head, tail), or Ansible's `cn1 | ... >>`.
pub fn under_headings<'a>(lines: &[&'a str]) -> Result<Vec<Section<'a>>> {
    static BETWEEN_RULES: LazyLock<Regex> = LazyLock::new(|| regex(r"^(\w[\w.,\[\]-]*)(?: \(\d+\))?$"));
    static ONE_LINE: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^(?:==> (\S+) <==|(\S+) \| [A-Z]+ \| rc=\d+ >>)$"));
    let is_rule = |line: &str| line.len() >= 8 && line.trim_matches(['=', '-']).is_empty();
    let (mut nodes, mut current, mut copies) = (LinesByNode::new(), vec![None], 0);
    let mut rest = lines;
    while let Some(&line) = rest.first() {
        let heading = match rest {
            [above, names, below, ..] if is_rule(above) && is_rule(below) => BETWEEN_RULES.captures(names),
            _ => None,
        };
        if let Some(heading) = heading {
            (current, rest) = (expand(&heading[1])?.into_iter().map(Some).collect(), &rest[3..]);
            continue;
        }
        if let Some(heading) = ONE_LINE.captures(line) {
            let name = heading.extract::<1>().1[0];
            current = vec![Some(node_of_file(name).to_owned())];
        }
        copies += current.len() - 1;
        ensure!(copies <= MAX_LINES, "its headings repeat more than {MAX_LINES} lines; split the file");
        current.iter().for_each(|node| nodes.entry(node.clone()).or_default().push(line));
        rest = &rest[1..];
    }
    Ok(sections(nodes))
}

/// `cn[01-03,7],login` as its five names.
fn expand(list: &str) -> Result<Vec<String>> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| regex(r"(?:[^,\[]|\[[^\]]*\])+"));
    const MAX_NODES: usize = 100_000;
    let mut pending: Vec<_> = NAME.find_iter(list).map(|name| name.as_str().to_owned()).collect();
    let mut names = Vec::new();
    while let Some(name) = pending.pop() {
        let parts = name.split_once('[').and_then(|(head, rest)| Some((head, rest.split_once(']')?)));
        let Some((head, (ranges, tail))) = parts else {
            names.push(name);
            continue;
        };
        for range in ranges.split(',') {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (Ok(low), Ok(high)) = (first.parse::<u64>(), last.parse::<u64>()) else {
                bail!("the heading {list} is no list of nodes, such as cn[1-3,7]");
            };
            for number in low..=high {
                ensure!(names.len() + pending.len() < MAX_NODES, "a heading names over {MAX_NODES} nodes");
                pending.push(format!("{head}{number:0width$}{tail}", width = first.len()));
            }
        }
    }
    ensure!(!names.is_empty(), "the heading {list} names no node");
    Ok(names)
}

/// A failure outside every node's lines counts for the nodes that it mentions, or else for all.
fn sections(nodes: LinesByNode) -> Vec<Section> {
    let is_node = |word: &&str| nodes.contains_key(&Some((*word).to_owned()));
    let (mut blamed, mut blames_all) = (HashSet::new(), false);
    for line in nodes.get(&None).into_iter().flatten().filter(|line| is_failure(line)) {
        let named: Vec<_> = line.split([' ', ':', ',', '[', ']']).filter(is_node).collect();
        blames_all |= named.is_empty();
        blamed.extend(named);
    }
    let section = |(node, lines): (Option<String>, Vec<_>)| {
        let is_blamed = blames_all || node.as_deref().is_some_and(|node| blamed.contains(node));
        Section { has_failed: is_blamed || lines.iter().copied().any(is_failure), node, lines }
    };
    nodes.into_iter().map(section).collect()
}

/// Not a row of sensors, a comment, JSON or a line of a firmware log, any of which may hold such words.
fn is_failure(line: &str) -> bool {
    static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?xi) ^ (?: \[[\w.-]+\]:\s* )? (?: error | fatal | timeout | killed | terminated ) \b [^|,]* (?: ,\ [^|]* )? $
              | \^C $
              | ^ [^\[\#"{|] [^|{]* (?: timed\ out | timeout\ expired | command\ timeout | session\ timeout | broken\ pipe
                  | connection\ (?: to\ \S+\ )? (?: closed\ by | reset | refused ) | exited\ with\ exit\ code
                  | cannot\ (?: access | open ) | no\ route\ to\ host | did\ not\ respond )"#,
        )
    });
    FAILURE.is_match(line)
}
