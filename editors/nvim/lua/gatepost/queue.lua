-- The approvals that wait: when each one opens, and what happens to its answer.
local amend = require('gatepost.amend')
local client = require('gatepost.client')
local config = require('gatepost.config')
local float = require('gatepost.float')
local keyboard = require('gatepost.keyboard')
local notice = require('gatepost.notice')
local prompt = require('gatepost.prompt')

local M = {}

local POLL_MS = 100
local INVITE_MS = 2000
local REPLACEMENT_MS = 3000 -- after a prompt went unanswered, in which the user may take the next one for it

---@class gatepost.Entry
---@field approval gatepost.Approval
---@field draft gatepost.Draft the user's amendments
---@field due boolean whether it opens as soon as the user pauses
---@field answering? boolean a choice is made, and not yet accepted by the server
---@field note? string kept in case the server refuses it
---@field reply? fun(yes: boolean) takes the answer to a confirmation

---@type gatepost.Entry[]
local entries = {}
---@type gatepost.Prompt?
local shown
local waiting, writing = false, false
local lost_at = -math.huge -- when the prompt on screen last went unanswered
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
---@param answer? { id?: string, choice: string, note?: string, confirmed?: boolean, amendment?: table } nil if the user thought better of it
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
  local answer = { choice = choice.id, amendment = choice.id == 'amend' and entry.draft:amendment() or nil }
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

---@param entry gatepost.Entry
local function redraw(entry)
  if shown and shown.approval.id == entry.approval.id then
    shown:update(entry.draft:view())
  end
end

---Sets the prompt aside while the user edits the call, and then shows their version.
---@param entry gatepost.Entry
---@param place gatepost.Place
local function edit(entry, place)
  hide()
  writing, entry.answering = true, true
  entry.draft:edit(place, function()
    writing, entry.answering = false, false
    if find(entry.approval.id) then
      show(entry)
    else
      notice.fail('that call was over before you had amended it.')
      advance()
    end
  end)
end

function show(entry)
  hide()
  local keys = vim.tbl_map(function(choice)
    return choice.key
  end, entry.approval.choices)
  local replaced = not entry.reply and vim.uv.now() - lost_at < REPLACEMENT_MS
  lost_at = -math.huge
  shown = prompt.open(entry.draft:view(), {
    others = function()
      return #unanswered() - 1
    end,
    chosen = function(choice)
      choose(entry, choice)
    end,
    amend = function(place)
      edit(entry, place)
    end,
    toggle = function(place)
      entry.draft:toggle(place.file, place.change)
      redraw(entry)
    end,
    discard = function()
      entry.draft = amend.draft(entry.approval)
      redraw(entry)
    end,
    step = function(by)
      local open = unanswered()
      for index, other in ipairs(open) do
        if other == entry then
          return show(open[(index + by - 1) % #open + 1])
        end
      end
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
  }, { keys = keys, replaced = replaced })
end

---Takes an approval from the server.
---@param approval gatepost.Approval
---@param quiet? boolean leave it for `:Gatepost`, unannounced
function M.add(approval, quiet)
  local invited = approval.kind == wanted
  entries[#entries + 1] =
    { approval = approval, draft = amend.draft(approval), due = invited or config.options.auto_open and not quiet }
  advance(invited)
  if not quiet then
    notice.announce(approval, shown and shown.approval)
  end
  if config.options.bell and (approval.kind == 'call' or approval.kind == 'proposal') then
    notice.ring()
  end
  notice.emit('Approval', approval)
end

---@param id string
---@param lost? boolean the user has not answered it
function M.remove(id, lost)
  local _, index = find(id)
  if index then
    table.remove(entries, index)
    if shown and shown.approval.id == id then
      hide()
      lost_at = lost and vim.uv.now() or lost_at
    end
    vim.schedule(advance)
  end
end

---Takes a newer preview, or newer warnings.
---@param update { id: string, preview?: gatepost.Preview, warnings?: string[] }
function M.update(update)
  local entry = find(update.id)
  if entry then
    entry.approval.preview = update.preview or entry.approval.preview
    entry.approval.warnings = update.warnings or entry.approval.warnings
    redraw(entry)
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
  float.close_dialog()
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
  table.insert(entries, 1, { approval = approval, draft = amend.draft(approval), due = true, reply = reply })
  advance_soon()
end

return M
