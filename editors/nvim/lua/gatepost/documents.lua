-- Tells the server which files have unsaved changes, and the text of those that it checks.
-- Buffers are not attached to the client: that would run the user's LspAttach setup in every Markdown file.
local client = require('gatepost.client')

local M = {}

local api = vim.api
local DEBOUNCE_MS = 100
local MAX_BYTES = 4 * 1024 * 1024 -- past this, the server checks the saved file

---@type table<string, integer> the changedtick that the server has, by URI
local sent = {}
---@type string[]
local unsaved = {}
local scheduled = false

---@param buf integer
---@param name string
---@return boolean
local function checked(buf, name)
  return (vim.fs.basename(name) == 'settings.json' or name:lower():find('%.md$') ~= nil)
    and api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) <= MAX_BYTES
end

---@param buf integer
---@param uri string
---@param version integer
local function send(buf, uri, version)
  local text = table.concat(api.nvim_buf_get_lines(buf, 0, -1, false), '\n') .. (vim.bo[buf].eol and '\n' or '')
  local document = { uri = uri, version = version }
  if sent[uri] then
    client.notify('textDocument/didChange', { textDocument = document, contentChanges = { { text = text } } })
  else
    document.languageId, document.text = vim.bo[buf].filetype, text
    client.notify('textDocument/didOpen', { textDocument = document })
  end
end

local function sync()
  scheduled = false
  local open, modified = {}, {}
  for _, buf in ipairs(api.nvim_list_bufs()) do
    local name = api.nvim_buf_get_name(buf)
    if name ~= '' and api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == '' then
      local uri = vim.uri_from_bufnr(buf)
      modified[#modified + 1] = vim.bo[buf].modified and uri or nil
      open[uri] = checked(buf, name) and api.nvim_buf_get_changedtick(buf) or nil
      if open[uri] and open[uri] ~= sent[uri] then
        send(buf, uri, open[uri])
      end
    end
  end
  for uri in pairs(sent) do
    if not open[uri] then
      client.notify('textDocument/didClose', { textDocument = { uri = uri } })
    end
  end
  if not vim.deep_equal(modified, unsaved) then
    client.notify('gatepost/didChangeUnsaved', { uris = modified })
  end
  sent, unsaved = open, modified
end

---Tells a new server everything.
function M.resend()
  sent, unsaved = {}, {}
  sync()
end

---@param group integer
function M.setup(group)
  local events = 'BufEnter BufReadPost BufFilePost BufWritePost BufUnload TextChanged TextChangedI CursorHold FocusLost'
  api.nvim_create_autocmd(vim.split(events, ' '), {
    group = group,
    callback = function()
      if not scheduled then
        scheduled = true
        vim.defer_fn(sync, DEBOUNCE_MS)
      end
    end,
  })
end

return M
