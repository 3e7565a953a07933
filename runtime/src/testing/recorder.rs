//! Makes the runs of a trial into its recording.

use std::path::Path;

use super::recording::Recording;
use super::store;
use super::trial::Plan;
use super::verdict::Verdict;

/// A repeat that gave no answer keeps what was recorded for it, if that is fresh.
pub(super) fn record(base: &Path, plan: &Plan, verdict: &mut Verdict<'_>) -> std::io::Result<()> {
    let fresh = plan.recorded.as_ref().filter(|_| plan.is_fresh);
    let Some(head) = plan.blank.as_ref().ok().or(fresh) else { return Ok(()) };
    let wanted = verdict.runs.len().max(fresh.map_or(0, |it| it.wanted));
    let repeat = |at: usize| {
        let new = verdict.runs.get(at).and_then(|run| run.repeat.as_ref());
        new.or_else(|| fresh?.repeats.get(at)).cloned()
    };
    let recording =
        Recording { wanted, repeats: (0..wanted).filter_map(repeat).collect(), ..head.clone() };
    if recording.repeats.is_empty() {
        return Ok(());
    }
    let path = |it: &Recording| verdict.case.recordings().join(store::file_name(&it.model));
    if plan.recorded.as_ref() != Some(&recording) {
        store::write(&base.join(path(&recording)), &recording)?;
        verdict.is_stored = true;
    }
    for old in plan.replaces.iter().map(path) {
        if std::fs::remove_file(base.join(&old)).is_ok() {
            verdict.removed.push(old);
        }
    }
    Ok(())
}
