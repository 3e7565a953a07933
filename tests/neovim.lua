-- Fixes the last line of the open command, types one more with completion, and saves.

local function wait(what, holds)
  assert(vim.wait(60000, holds, 10), 'gave up waiting for ' .. what)
end

local function is_clean()
  return #vim.diagnostic.get(0) == 0
end

local function fix()
  wait('a diagnostic', function() return not is_clean() end)
  local found = vim.diagnostic.get(0)[1]
  local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
  assert(marked[1] == 'langauge', 'the diagnostic marks ' .. marked[1])
  vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
  vim.lsp.buf.code_action({ apply = true })
  wait('the fix', is_clean)
end

local function complete()
  local typed = '😀 {{#each args.docs}}{{ this.ti'
  vim.api.nvim_buf_set_lines(0, -1, -1, true, { typed .. ' }}{{/each}}' })
  wait('the diagnostic of the half-typed field', function() return not is_clean() end)
  vim.api.nvim_win_set_cursor(0, { vim.api.nvim_buf_line_count(0), #typed })
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local items = client:request_sync('textDocument/completion', place, 60000, 0).result
  local item = vim.iter(items):find(function(it) return vim.startswith(it.label, 'ti') end)
  vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
  wait('the completed field', is_clean)
end

vim.schedule(function()
  local ok, why = pcall(function()
    fix()
    complete()
    vim.cmd.write()
  end)
  if not ok then
    io.stderr:write(tostring(why))
  end
  vim.cmd(ok and 'quit' or 'cquit')
end)
