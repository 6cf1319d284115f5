-- Marks in the gutter the changes of agents that the user has not reviewed.
local client = require('gatepost.client')
local config = require('gatepost.config')
local text = require('gatepost.text')

local M = {}

local api = vim.api
local namespace = api.nvim_create_namespace('gatepost.signs')
local DEBOUNCE_MS = 150

---@type table<integer, { diff: gatepost.Diff, hunks: table<integer, integer> }> by buffer; hunks is by extmark
local marked = {}
local scheduled = false

---@param buf integer
local function clear(buf)
  marked[buf] = nil
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
end

---@param buf integer
---@param diff gatepost.Diff
local function draw(buf, diff)
  clear(buf)
  local count = api.nvim_buf_line_count(buf)
  if count ~= math.max(#text.lines(diff.after), 1) then
    return -- the buffer is not the file as it is on disk
  end
  local hunks, shift = {}, 0
  for i, hunk in ipairs(diff.hunks) do
    local row, added = hunk.line + shift, #hunk.added
    row = math.min(added > 0 and row or math.max(row - 1, 0), count - 1)
    local id = api.nvim_buf_set_extmark(buf, namespace, row, 0, {
      end_row = math.min(row + math.max(added - 1, 0), count - 1),
      sign_text = added > 0 and '▌' or '▁',
      sign_hl_group = added == 0 and 'GatepostRemoved' or hunk.removed == 0 and 'GatepostAdded' or 'GatepostChanged',
      priority = 9, -- above git's signs, below diagnostics
    })
    hunks[id], shift = i, shift + added - hunk.removed
  end
  marked[buf] = { diff = diff, hunks = hunks }
end

---@return table<string, integer> the loaded files' buffers, by real path
local function file_buffers()
  local buffers = {}
  for _, buf in ipairs(api.nvim_list_bufs()) do
    local name = api.nvim_buf_get_name(buf)
    if name ~= '' and api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == '' then
      buffers[vim.uv.fs_realpath(name) or name] = buf
    end
  end
  return buffers
end

---@param shown gatepost.ChangeDiff
local function draw_all(shown)
  local diffs = {}
  for _, diff in ipairs(shown.files) do
    diffs[vim.uri_to_fname(diff.uri)] = diff.change ~= 'delete' and diff or nil
  end
  for path, buf in pairs(file_buffers()) do
    if not diffs[path] then
      clear(buf)
    elseif not vim.bo[buf].modified then -- else its marks move with the user's typing
      if vim.go.autoread then
        vim.cmd(('silent! checktime %d'):format(buf))
      end
      draw(buf, diffs[path])
    end
  end
end

local function fetch()
  scheduled = false
  local paths = vim.tbl_keys(file_buffers())
  if #paths > 0 and config.options.signs then
    -- Nobody asked for this, so a failure only leaves the marks as they are.
    client.request('gatepost/changeDiff', { span = 'unreviewed', paths = paths }, draw_all, function() end)
  end
end

---Brings the marks up to date soon.
function M.refresh()
  if not scheduled then
    scheduled = true
    vim.defer_fn(fetch, DEBOUNCE_MS)
  end
end

---Returns the unreviewed hunk that the cursor is in.
---@return gatepost.Diff?, integer?
function M.at_cursor()
  local buf, row = api.nvim_get_current_buf(), vim.fn.line('.') - 1
  local own = marked[buf]
  for _, mark in ipairs(own and api.nvim_buf_get_extmarks(buf, namespace, 0, -1, { details = true }) or {}) do
    if mark[2] <= row and row <= (mark[4].end_row or mark[2]) then
      return own.diff, own.hunks[mark[1]]
    end
  end
end

---@param group integer
function M.setup(group)
  api.nvim_create_autocmd(
    { 'BufReadPost', 'BufWritePost', 'FileChangedShellPost' },
    { group = group, callback = M.refresh }
  )
  api.nvim_create_autocmd('BufUnload', {
    group = group,
    callback = function(event)
      marked[event.buf] = nil
    end,
  })
end

return M
