//! `_harvest_judged(...)`: judges all sockets in one call, since what one shows depends on the others.

use anyhow::{Context as _, Result};
use harvest_kernels::maps::{Fleet, Record};

use super::histories;
use super::options::Options;
use crate::ffi::{Blob, Context, Registry, Signature, sql_struct};
use crate::host::blobs::{pack, unpack};

pub fn register(registry: &Registry) -> Result<()> {
    let internal = |name, parameters| Signature::internal(name, "").required(parameters);
    registry.scalar(&internal("_harvest_judge", &["options", "sockets", "wants_days"]), judge)?;
    let parameters = ["caller", "source", "checked", "by_day", "wants_days"];
    registry.table_macro(&internal("_harvest_judged", &parameters), include_str!("fleet.sql"))
}

sql_struct! {
    struct Socket {
        node: String,
        socket: i32,
        history: Blob,
    }
}

/// For each socket in turn, its packed `JudgedDays` or `Verdict`.
fn judge(_: &Context, (options, sockets, wants_days): (Blob, Vec<Socket>, bool)) -> Result<Vec<Blob>> {
    let Options { function, shape, rule } = unpack(&options)?;
    let mut order: Vec<_> = (0..sockets.len()).collect();
    order.sort_unstable_by_key(|index| (&sockets[*index].node, sockets[*index].socket));
    let mut records = Vec::with_capacity(sockets.len());
    for (number, node) in order.chunk_by(|a, b| sockets[*a].node == sockets[*b].node).enumerate() {
        for Socket { node, socket, history } in node.iter().map(|index| &sockets[*index]) {
            let record = histories::unpack(history)
                .and_then(|history| Record::new(number, usize::try_from(*socket)?, &history, &shape, rule));
            records.push(record.with_context(|| format!("{function}: node {node}, socket {socket}"))?);
        }
    }
    drop(sockets);

    let fleet = Fleet::judge(&mut records, &shape, rule);
    let mut judged: Vec<_> = order.iter().map(|_| Blob(Vec::new())).collect();
    for (index, record) in order.into_iter().zip(records) {
        judged[index] = if wants_days { pack(&fleet.days(record)) } else { pack(&fleet.map(&record)) }?;
    }
    Ok(judged)
}
