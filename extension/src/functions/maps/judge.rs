//! `_harvest_judge(options, sockets)`: judges all sockets in one call, since what one shows depends on the others.

use anyhow::{Context as _, Result, bail};
use harvest_kernels::MAX_SOCKETS;
use harvest_kernels::maps::{Fleet, Record, Rule, Shape, Width, by_node};

use super::evidence::{Evidence, Summary};
use super::options::{Function, Options};
use super::{disable_map, socket_days, transitions};
use crate::ffi::{Blob, Context, Registry, Signature, sql_struct};
use crate::host::blobs::unpack;
use crate::host::constants::given_constants;
use crate::host::memory::Reservation;
use crate::host::quoting::literal;

/// What the allocator and the lists of sockets take for each packed value, beside its bytes.
const OVERHEAD_BYTES: usize = 100;

pub fn register(registry: &Registry) -> Result<()> {
    let signature = Signature::internal("_harvest_judge", "").required(&["options", "sockets"]);
    registry.scalar(&signature, |context, (options, sockets)| {
        let options: Options = unpack(&options)?;
        judge(context, &options, sockets).context(options.function.name())
    })
}

/// Puts `judged.sql` in place of `{judged}`. As a macro of its own, it would keep a view of one function from
/// being the source of another, since DuckDB expands no macro within itself.
pub fn macro_body(function: Function, sql: &str) -> String {
    let caller = literal(function.name());
    let rule = if function == Function::Maps { "rule" } else { "'modal'" };
    let arguments =
        format!("source, {rule}, threshold, cores, active, slice_cores, samples_per_day, unobserved");
    let options = given_constants(&arguments, &format!("FROM _harvest_map_options({caller}, {arguments})"));
    let judged = include_str!("judged.sql")
        .replace("{options}", &options)
        .replace("{caller}", &caller)
        .replace("{rule}", rule);
    sql.replace("{judged}", &format!("({judged})"))
}

sql_struct! {
    struct Socket {
        node: Option<String>,
        socket: Option<String>,
        evidence: Blob,
    }
}

impl Socket {
    /// Rows that belong to no socket would pool into a false one. A listing need not tell the socket.
    fn number(&self, summary: Summary) -> Result<usize> {
        let may_lack_one =
            !summary.has_samples && matches!(summary.width, Width::Untold | Width::OfListings { .. });
        let (Some(node), Some(socket)) = (&self.node, self.socket.as_deref().or(may_lack_one.then_some("0")))
        else {
            bail!("columns node and socket must not be NULL; fix or filter out those rows");
        };
        match socket.trim().parse::<f64>() {
            Ok(number) if number.fract() == 0.0 && (0.0..MAX_SOCKETS.into()).contains(&number) => {
                Ok(number as usize)
            }
            _ => bail!(
                "column socket must hold whole numbers from 0 to {}, but node {node} has '{socket}'; fix or filter \
                 out those rows",
                MAX_SOCKETS - 1
            ),
        }
    }

    fn name(&self) -> String {
        let [node, socket] = [&self.node, &self.socket].map(|name| name.as_deref().unwrap_or("NULL"));
        format!("node {node}, socket {socket}")
    }
}

/// All that the rows of a result need to know, beside their own socket.
pub struct Judgement<'a> {
    pub fleet: Fleet<'a>,
    pub shape: &'a Shape,
    pub rule: Rule,
    pub summary: Summary,
}

/// For each socket in turn, the packed pieces of its result.
fn judge(context: &Context, options: &Options, sockets: Vec<Socket>) -> Result<Vec<Vec<Blob>>> {
    let Options { function, source, rule, given } = options;
    let mut memory = Memory { reservation: Reservation::default(), bytes: 0, limit: context.memory_limit()? };
    let (mut summary, mut order) = (Summary::default(), Vec::new());
    for Socket { evidence, .. } in &sockets {
        summary = summary.join(Summary::unpack(evidence)?);
        memory.take(evidence.0.len() + OVERHEAD_BYTES)?;
    }
    for (index, socket) in sockets.iter().enumerate() {
        order.push((&socket.node, socket.number(summary)?, index));
    }
    order.sort_unstable();

    let mut shape = given.shape(summary.width)?;
    let mut records = Vec::with_capacity(sockets.len());
    for (node, entries) in order.chunk_by(|a, b| a.0 == b.0).enumerate() {
        for &(_, number, index) in entries {
            let record = Evidence::unpack(&sockets[index].evidence)
                .and_then(|evidence| Record::new(node, number, &evidence.history, &shape, *rule))
                .with_context(|| sockets[index].name())?;
            memory.take(record.bytes())?;
            records.push(record);
        }
    }
    let fleet = if summary.has_samples {
        Fleet::judge(&mut records, &shape, *rule)
    } else {
        given.fit_to_stated_maps(&mut shape, summary.width, &records)?;
        Fleet::as_told(&mut records, &shape, *rule)
    };
    let judgement = Judgement { fleet, shape: &shape, rule: *rule, summary };
    if *function == Function::Transitions {
        transitions::require_a_clean_day(&judgement, &records, source)?;
    }

    let mut results: Vec<_> = sockets.iter().map(|_| Vec::new()).collect();
    let mut indices = order.iter().map(|(.., index)| *index);
    for node in by_node(&records) {
        let mut changes =
            (*function == Function::Transitions).then(|| judgement.fleet.transitions(node).into_iter());
        for (record, index) in node.iter().zip(&mut indices) {
            let evidence = || Evidence::unpack(&sockets[index].evidence);
            results[index] = match function {
                Function::Maps => vec![disable_map::piece(&judgement, record, evidence)?],
                Function::Days => socket_days::pieces(&judgement, record, &evidence()?.history)?,
                Function::Transitions => transitions::pieces(
                    &judgement,
                    changes.as_mut().and_then(Iterator::next).unwrap_or_default(),
                )?,
            };
            // DuckDB copies each before this call gives it up.
            memory.take(results[index].iter().map(|piece| 2 * piece.0.len() + OVERHEAD_BYTES).sum())?;
        }
    }
    Ok(results)
}

/// What one judgement holds.
struct Memory {
    reservation: Reservation,
    bytes: usize,
    limit: u64,
}

impl Memory {
    fn take(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        self.reservation.resize(self.bytes, self.limit)
    }
}
