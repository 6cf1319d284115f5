-- The user's own version of a call: a command that they edited, or an edit with some changes left out or rewritten.
local text = require('gatepost.text')

local M = {}

local api = vim.api

---@class gatepost.Draft
---@field private approval gatepost.Approval
---@field private command? string
---@field private edited table<integer, gatepost.Diff> by the file's place in the preview
---@field private dropped table<integer, table<integer, true>> by the file's place, and then the hunk's
local Draft = {}
Draft.__index = Draft

---@param approval gatepost.Approval
---@return gatepost.Draft
function M.draft(approval)
  return setmetatable({ approval = approval, edited = {}, dropped = {} }, Draft)
end

---@return boolean
function Draft:is_empty()
  return not self.command and next(self.edited) == nil and next(self.dropped) == nil
end

---@private
---@param file integer
---@return gatepost.Diff
function Draft:diff(file)
  local diff = self.edited[file] or self.approval.preview.files[file]
  return vim.tbl_extend('force', diff, { dropped = self.dropped[file] })
end

---Returns what a file holds after the hunks that are not dropped.
---@param diff gatepost.Diff
---@return string
local function result(diff)
  if not diff.dropped then
    return diff.after
  end
  local before, lines, taken = text.lines(diff.before), {}, 0
  for i, hunk in ipairs(diff.hunks) do
    if not diff.dropped[i] then
      vim.list_extend(vim.list_extend(lines, before, taken + 1, hunk.line), hunk.added)
      taken = hunk.line + hunk.removed
    end
  end
  local ending = (taken < #before and diff.before or diff.after):match('\n$') or ''
  return table.concat(vim.list_extend(lines, before, taken + 1), '\n') .. ending
end

---Returns a copy of a diff that ends in another text.
---@param diff gatepost.Diff
---@param after string
---@return gatepost.Diff
local function ending_in(diff, after)
  local compare = vim.text and vim.text.diff or vim.diff ---@diagnostic disable-line: deprecated
  local unified = compare(diff.before, after, { ctxlen = 3 })
  local changed =
    vim.tbl_extend('force', diff, { after = after, unified = unified, hunks = {}, added = 0, removed = 0 })
  local lines = text.lines(after)
  local spans = compare(diff.before, after, { result_type = 'indices' }) --[[@as integer[][] ]]
  for i, span in ipairs(spans) do
    local line, removed, first, added = unpack(span)
    changed.hunks[i] = {
      line = removed > 0 and line - 1 or line,
      removed = removed,
      added = vim.list_slice(lines, first, first + added - 1),
    }
    changed.added, changed.removed = changed.added + added, changed.removed + removed
  end
  return changed
end

---Leaves a hunk out, or takes it in again.
---@param file integer
---@param hunk integer
function Draft:toggle(file, hunk)
  local dropped = self.dropped[file] or {}
  dropped[hunk] = not dropped[hunk] or nil
  self.dropped[file] = next(dropped) and dropped or nil
end

---Opens a text in a split. When that closes, done gets the text as it was last written, if it was.
---@param original string
---@param opts { name: string, line: integer }
---@param done fun(edited?: string)
local function edit(original, opts, done)
  local buf, written = api.nvim_create_buf(false, true), nil
  api.nvim_buf_set_lines(buf, 0, -1, false, text.lines(original))
  api.nvim_buf_set_name(buf, ('gatepost://amend/%d'):format(buf))
  vim.bo[buf].buftype, vim.bo[buf].bufhidden, vim.bo[buf].modeline = 'acwrite', 'wipe', false
  vim.bo[buf].syntax, vim.bo[buf].modified = text.syntax(opts.name, buf), false
  local win = api.nvim_open_win(buf, true, { split = 'below', win = -1 })
  vim.wo[win][0].winbar = ' Amend the call:  :wq keeps your version,  :q! drops it'
  vim.fn.cursor(opts.line, 1)
  api.nvim_create_autocmd('BufWriteCmd', {
    buffer = buf,
    callback = function()
      local ending = original == '' and '\n' or original:match('\n$') or ''
      written = table.concat(api.nvim_buf_get_lines(buf, 0, -1, false), '\n') .. ending
      vim.bo[buf].modified = false
    end,
  })
  api.nvim_create_autocmd('BufWipeout', {
    buffer = buf,
    callback = vim.schedule_wrap(function()
      done(written ~= original and written or nil)
    end),
  })
end

---Lets the user edit the command, or else the text of a file.
---@param place gatepost.Place
---@param done fun()
function Draft:edit(place, done)
  local proposed = self.approval.amend.command
  if proposed then
    return edit(self.command or proposed, { name = 'command.sh', line = 1 }, function(edited)
      if edited then
        self.command = edited ~= proposed and edited or nil
      end
      done()
    end)
  end
  local diff = self:diff(place.file)
  local hunk = diff.hunks[place.change]
  edit(result(diff), { name = diff.path, line = hunk and hunk.line + 1 or 1 }, function(edited)
    if edited then
      self.edited[place.file] = ending_in(self.approval.preview.files[place.file], edited)
      self.dropped[place.file] = nil
    end
    done()
  end)
end

---Returns the approval as the prompt shows it. Once it is amended, its one yes is for the user's version.
---@return gatepost.Approval
function Draft:view()
  local approval = self.approval
  if self:is_empty() then
    return approval
  end
  local view = vim.tbl_extend('force', approval, { title = approval.title .. ' (amended)' })
  view.choices = vim.tbl_filter(function(choice)
    return not choice.allows
  end, approval.choices)
  local yes = { id = 'amend', key = 'a', label = 'Approve your version', covers = '', allows = true }
  table.insert(view.choices, 1, yes)
  view.reason, view.risk, view.findings, view.undo = approval.amend.covers, nil, nil, nil
  if self.command then
    view.subject, view.preview = { summary = self.command, full = self.command, cut = false }, nil
    return view
  end
  view.preview = { summary = 'Your version:', files = {}, impacts = {} }
  for file in ipairs(approval.preview.files) do
    view.preview.files[file] = self:diff(file)
  end
  return view
end

---Returns the draft in the protocol's form.
---@return table
function Draft:amendment()
  if self.command then
    return { command = self.command }
  end
  local files = {}
  for file in ipairs(self.approval.preview.files) do
    local diff = self:diff(file)
    if self.edited[file] then
      files[#files + 1] = { file = file - 1, text = result(diff) }
    elseif diff.dropped then
      local kept = {}
      for hunk in ipairs(diff.hunks) do
        kept[#kept + 1] = not diff.dropped[hunk] and hunk - 1 or nil
      end
      files[#files + 1] = { file = file - 1, hunks = kept }
    end
  end
  return { files = files }
end

return M
