//! `mcp serve`: the commands as tools and prompts, on standard input and output.

mod listing;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use include_commands_core::spec::{Role, Spec};
use include_commands_core::{Rendered, Shared};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, JsonObject, ListPromptsResult,
    ListToolsResult, PaginatedRequestParams, PromptMessage, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::record::Form;
use super::selection::Site;
use super::terminal::{Level, Stop};
use crate::send::{Config, Event, MOST_BYTES, Outcome, lock};
use crate::{Client, Error};

pub(super) fn serve(config: Config, level: Level) -> Result<(), Stop> {
    let failed =
        |why: &dyn std::fmt::Display| Error::Config(format!("the MCP server failed: {why}"));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|why| failed(&why))?;
    let text_commands = config.set.commands.iter().filter(|spec| !spec.input.is_binary());
    let commands = text_commands.map(|spec| (spec.mcp_name(), spec.clone())).collect();
    let server = Server { commands, config, level, idle: Arc::default() };
    let served = runtime.block_on(async {
        let (stdin, stdout) = rmcp::transport::stdio();
        // Room for the largest input, with its escapes.
        let transport =
            AsyncRwTransport::new_server(stdin, stdout).with_max_line_length(2 * MOST_BYTES);
        match server.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|why| failed(&why)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(why) => Err(failed(&why)),
        }
    });
    // Dropping the calls cancels them, and this gives them time to end their programs.
    runtime.shutdown_timeout(std::time::Duration::from_millis(200));
    Ok(served?)
}

struct Server {
    /// By their MCP names.
    commands: BTreeMap<String, Shared<Spec>>,
    config: Config,
    level: Level,
    /// Each call has a client of its own, so that it can be cancelled alone. These keep connections.
    idle: Arc<Mutex<Vec<Client>>>,
}

/// Cancels a call when it is dropped, unless the client was taken out of it.
struct Lease(Option<Client>);

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.iter().for_each(Client::cancel);
    }
}

fn render(spec: &Shared<Spec>, arguments: Option<JsonObject>) -> Result<Rendered, Error> {
    let (env, site) = (spec.read_env()?, Site::of(spec));
    Form { spec, env: &env, place: site.place(), values: &[], words: &[], other_keys: &[] }
        .render(&arguments.unwrap_or_default())
}

fn call(
    client: &Client,
    spec: &Shared<Spec>,
    arguments: Option<JsonObject>,
    level: Level,
) -> Result<Outcome, Error> {
    let prompt = render(spec, arguments)?;
    let route = client.config.route(client.config.target(spec)?, spec)?;
    client.exchange(&prompt, &route, false, &mut |event| {
        if let Event::Fallback(warning) = event {
            level.say(Level::Warn, warning);
        }
    })
}

fn unknown(what: &str, name: &str) -> ErrorData {
    ErrorData::invalid_params(format!("unknown {what} `{name}`"), None)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let package = &self.config.set.package;
        let info = Implementation::new(&*package.name, &*package.version)
            .with_description(&*package.about);
        ServerConfig::new(ServerCapabilities::builder().enable_prompts().enable_tools().build())
            .with_server_info(info)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.commands.values().filter(|spec| spec.claude.is_none());
        Ok(ListToolsResult::with_all_items(tools.map(|spec| listing::tool(spec)).collect()))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::with_all_items(
            self.commands.values().map(|spec| listing::prompt(spec)).collect(),
        ))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let spec = self.commands.get(&*request.name).filter(|spec| spec.claude.is_none());
        let spec = spec.ok_or_else(|| unknown("tool", &request.name))?;
        let client =
            lock(&self.idle).pop().unwrap_or_else(|| Client::from_config(self.config.clone()));
        let mut lease = Lease(Some(client.clone()));
        let (owned, level) = (spec.clone(), self.level);
        let running =
            tokio::task::spawn_blocking(move || call(&client, &owned, request.arguments, level));
        let Some(Ok(outcome)) = context.ct.run_until_cancelled(running).await else {
            return Err(ErrorData::internal_error("the call was cancelled", None));
        };
        lock(&self.idle).extend(lease.0.take());
        Ok(CallToolResponse::from(match outcome {
            Ok(Outcome { checked, .. }) => {
                let mut result = CallToolResult::success(vec![ContentBlock::text(checked.text)]);
                result.structured_content =
                    checked.json.and_then(|json| listing::structured(spec, json));
                result
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.to_string())]),
        }))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let spec =
            self.commands.get(&request.name).ok_or_else(|| unknown("prompt", &request.name))?;
        let arguments = request.arguments.map(|arguments| listing::from_form(spec, arguments));
        let prompt = render(spec, arguments)
            .map_err(|error| ErrorData::invalid_params(error.to_string(), None))?;
        // MCP has no system role.
        let role = |role| {
            if role == Role::Assistant {
                rmcp::model::Role::Assistant
            } else {
                rmcp::model::Role::User
            }
        };
        let messages = prompt
            .messages()
            .into_iter()
            .map(|it| PromptMessage::new_text(role(it.role), it.content));
        Ok(GetPromptResult::new(messages.collect()).with_description(&*spec.description).into())
    }
}
