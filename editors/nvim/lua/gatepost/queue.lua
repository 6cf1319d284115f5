-- The approvals that wait: when each one opens, and what happens to its answer.
local client = require('gatepost.client')
local config = require('gatepost.config')
local keyboard = require('gatepost.keyboard')
local notice = require('gatepost.notice')
local prompt = require('gatepost.prompt')

local M = {}

local POLL_MS = 100
local INVITE_MS = 2000

---@class gatepost.Entry
---@field approval gatepost.Approval
---@field due boolean whether it opens as soon as the user pauses
---@field answering? boolean a choice is made, and not yet accepted by the server
---@field note? string kept in case the server refuses it
---@field reply? fun(yes: boolean) takes the answer to a confirmation

---@type gatepost.Entry[]
local entries = {}
---@type gatepost.Prompt?
local shown
local waiting, writing = false, false
---@type string? the kind of approval that the user has just asked for
local wanted

---@param id string
---@return gatepost.Entry?, integer?
local function find(id)
  for index, entry in ipairs(entries) do
    if entry.approval.id == id then
      return entry, index
    end
  end
end

---@return gatepost.Entry[]
local function unanswered()
  return vim.tbl_filter(function(entry)
    return not entry.answering
  end, entries)
end

local function hide()
  if shown then
    shown:close()
    shown = nil
  end
end

---@type fun(entry: gatepost.Entry)
local show

---Opens the first approval that is due, once the user is not typing.
---@param invited? boolean the user has just answered or asked, so need not pause first
local function advance(invited)
  if shown then
    return shown:refresh()
  end
  local entry = vim.iter(unanswered()):find(function(candidate)
    return candidate.due
  end)
  if not entry then
    return
  end
  local busy = writing or vim.bo.filetype == 'gatepost' or keyboard[invited and 'engaged' or 'typing']()
  if not busy then
    show(entry)
  elseif not waiting then
    waiting = true
    vim.defer_fn(function()
      waiting = false
      advance()
    end, POLL_MS)
  end
end

local function advance_soon()
  vim.schedule(function()
    advance(true)
  end)
end

---@param entry gatepost.Entry
---@param answer? { id?: string, choice: string, note?: string, confirmed?: boolean } nil if the user thought better of it
local function send(entry, answer)
  if answer then
    answer.id = entry.approval.id
    client.request('gatepost/answer', answer, nil, function(message)
      notice.fail(message)
      entry.answering = false
      advance()
    end)
  else
    entry.answering = false
  end
  advance(true)
  advance_soon() -- for when a note's input is still closing
end

---@param entry gatepost.Entry
---@param choice gatepost.Choice
local function choose(entry, choice)
  hide()
  vim.api.nvim_echo({}, false, {}) -- its announcement
  entry.answering, entry.due = true, true
  local answer = { choice = choice.id }
  if entry.reply then
    M.remove(entry.approval.id)
    entry.reply(choice.allows)
    advance_soon()
  elseif choice.confirm then
    M.confirm(choice.confirm, nil, function(yes)
      send(entry, yes and { choice = choice.id, confirmed = true } or nil)
    end)
  elseif choice.note then
    writing = true
    vim.ui.input({ prompt = 'Note for the agent: ', default = entry.note }, function(note)
      writing, entry.note, answer.note = false, note, note
      send(entry, note and answer)
    end)
  else
    send(entry, answer)
  end
end

function show(entry)
  hide()
  local function position()
    local open = unanswered()
    for index, other in ipairs(open) do
      if other == entry then
        return index, #open
      end
    end
    return 1, 1
  end
  shown = prompt.open(entry.approval, {
    position = position,
    chosen = function(choice)
      choose(entry, choice)
    end,
    step = function(by)
      local index, count = position()
      show(unanswered()[(index + by - 1) % count + 1])
    end,
    dismissed = function()
      shown = nil
      if entry.reply then
        M.remove(entry.approval.id)
        return entry.reply(false)
      end
      for _, other in ipairs(entries) do
        other.due = false
      end
    end,
  })
end

---Takes an approval from the server.
---@param approval gatepost.Approval
---@param quiet? boolean leave it for `:Gatepost`, unannounced
function M.add(approval, quiet)
  local invited = approval.kind == wanted
  entries[#entries + 1] = { approval = approval, due = invited or config.options.auto_open and not quiet }
  advance(invited)
  if not quiet then
    local message = approval.title:gsub('[^?]$', '%0:') .. ' ' .. approval.subject.summary
    notice.mention(message, vim.log.levels.WARN, not shown and '  [:Gatepost]' or nil)
  end
  notice.emit('Approval', approval)
end

---@param id string
function M.remove(id)
  local _, index = find(id)
  if index then
    table.remove(entries, index)
    if shown and shown.approval.id == id then
      hide()
    end
    vim.schedule(advance)
  end
end

---@param update { id: string, preview: gatepost.Preview }
function M.set_preview(update)
  local entry = find(update.id)
  if entry then
    entry.approval.preview = update.preview
    if shown and shown.approval == entry.approval then
      shown:update()
    end
  end
end

function M.clear()
  entries = {}
  hide()
end

---Opens the oldest approval, and the others after it.
---@return boolean any
function M.open()
  writing = false
  local open = unanswered()
  for _, entry in ipairs(open) do
    entry.due = true
  end
  advance_soon()
  return #open > 0
end

---Opens approvals of a kind at once: those that wait, and those that come in the next moment.
---@param kind string
function M.invite(kind)
  wanted = kind
  vim.defer_fn(function()
    wanted = nil
  end, INVITE_MS)
  for _, entry in ipairs(entries) do
    entry.due = entry.due or entry.approval.kind == kind
  end
  advance_soon()
end

---Asks a question of yes or no, ahead of all approvals and with the same care about keys.
---@param question string
---@param preview? gatepost.Preview
---@param reply fun(yes: boolean)
function M.confirm(question, preview, reply)
  hide()
  ---@type gatepost.Approval
  local approval = {
    id = ('confirm-%.0f'):format(vim.uv.hrtime()),
    kind = 'confirm',
    title = 'Gatepost',
    reason = question,
    preview = preview,
    choices = {
      { id = 'yes', key = 'y', label = 'Yes', covers = '', allows = true },
      { id = 'no', key = 'n', label = 'No', covers = '', allows = false },
    },
  }
  table.insert(entries, 1, { approval = approval, due = true, reply = reply })
  advance_soon()
end

return M
