//! `[generation]`, in a model file or a command.

use crate::Shared;
use crate::json::Json;
use crate::read::report::Report;
use crate::read::table::{At, Integer, Named, OneOrMore, Positive, table, value_of};
use crate::spec::{Generation, Keyword};

crate::spec::keywords! {
    /// The efforts that OpenAI or Anthropic know.
    Effort {
        None = "none",
        Minimal = "minimal",
        Low = "low",
        Medium = "medium",
        High = "high",
        ExtraHigh = "xhigh",
        Max = "max",
    }
}

table! {
    struct GenerationTable {
        /// Sampling temperature, from 0.
        temperature: f64,
        /// The token limit of the answer.
        max_tokens: Positive,
        /// Nucleus sampling, from 0 to 1.
        top_p: f64,
        /// The sampler's seed.
        seed: Integer,
        /// Texts that end the answer.
        stop: OneOrMore,
        /// The reasoning effort.
        effort: Effort,
        /// The tokens that Ollama makes room for, the answer included.
        context_length: Positive,
        /// Whether Anthropic is asked to cache the system message and the examples.
        cache: bool,
        /// More fields of the request, sent as they are.
        extra: Named<Json>,
    }
}

/// The fields that one of the protocols writes itself.
const OWN_FIELDS: [&str; 18] = [
    "effort",
    "file",
    "max_completion_tokens",
    "max_tokens",
    "messages",
    "model",
    "output_config",
    "prompt",
    "reasoning_effort",
    "response_format",
    "seed",
    "stop",
    "stop_sequences",
    "stream",
    "stream_options",
    "system",
    "temperature",
    "top_p",
];

impl GenerationTable {
    pub(in crate::read) fn read(table: &Option<At<Self>>, report: &mut Report<'_>) -> Generation {
        let Some(table) = table else { return Generation::EMPTY };
        let ranges = [
            (&table.temperature, f64::MAX, "`temperature` must be 0 or more"),
            (&table.top_p, 1.0, "`top_p` must be from 0 to 1"),
        ];
        for (number, max, message) in ranges {
            if let Some(number) =
                number.as_ref().filter(|number| !(0.0..=max).contains(&number.value))
            {
                report.error(number.span.clone(), message);
            }
        }
        for (key, value) in
            Named::readable(&table.extra).filter(|(key, _)| OWN_FIELDS.contains(key))
        {
            report.error(value.key.clone(), format!("`extra` cannot set `{key}`")).help(
                "this field of the request is written from the command and its `[generation]`",
            );
        }
        Generation {
            temperature: value_of(&table.temperature),
            max_tokens: value_of(&table.max_tokens).map(|it| it.get().unsigned_abs()),
            top_p: value_of(&table.top_p),
            seed: value_of(&table.seed).map(Integer::get),
            stop: table
                .stop
                .as_ref()
                .map(|stop| stop.0.iter().map(|it| it.as_str().into()).collect()),
            effort: value_of(&table.effort).map(|effort| Shared::Static(effort.word())),
            context_length: value_of(&table.context_length).map(|it| it.get().unsigned_abs()),
            cache: value_of(&table.cache),
            extra: Named::readable(&table.extra)
                .map(|(key, it)| (key.into(), it.to_string().into()))
                .collect(),
        }
    }
}
