-- Lays out an approval as rows of text.
local client = require('gatepost.client')
local text = require('gatepost.text')

local M = {}

local SECTION_ROWS = 8 -- at most, for the subject, the reasons and the preview
local MIN_SECTION_ROWS = 2
local REPLACED = 'The call that you were reading is over. This is another: press Enter for its choices.'

---Wraps prose. Rows after the first are indented as far as `lead` reaches.
---@param prose? string
---@param group? string
---@param width integer
---@param lead? gatepost.Row
---@return gatepost.Row[]
local function paragraph(prose, group, width, lead)
  lead = lead or { { ' ' } }
  local rows, indent = {}, 0
  for _, piece in ipairs(lead) do
    indent = indent + text.width(piece[1])
  end
  for _, line in ipairs(text.lines(prose or '')) do
    for _, part in ipairs(text.wrap(line, width - indent - 1, { words = true })) do
      local row = #rows == 0 and vim.list_slice(lead) or { { (' '):rep(indent) } }
      rows[#rows + 1] = vim.list_extend(row, { { part, group } })
    end
  end
  return rows
end

M.paragraph = paragraph

---Joins groups of rows with an empty row between them.
---@param groups gatepost.Row[][]
---@return gatepost.Row[]
local function sections(groups)
  local rows = {}
  for _, group in ipairs(groups) do
    if #rows > 0 and #group > 0 then
      rows[#rows + 1] = {}
    end
    vim.list_extend(rows, group)
  end
  return rows
end

---@param rows gatepost.Row[]
---@param limit integer
---@param key string the key that shows the rest
---@param width integer
---@return gatepost.Row[]
local function cut(rows, limit, key, width)
  if #rows <= limit + 1 then
    return rows
  end
  local notice = paragraph(('Cut short. Press %s to read it whole.'):format(key), 'GatepostWarn', width)
  return vim.list_extend(vim.list_slice(rows, 1, limit), notice)
end

---@param approval gatepost.Approval
---@param width integer
---@return gatepost.Row[]
local function subject(approval, width)
  local rows, enough = {}, SECTION_ROWS + 2
  for line in vim.gsplit(approval.subject and approval.subject.full or '', '\n', { plain = true, trimempty = true }) do
    for i, part in ipairs(text.wrap(line, width - 4, { limit = enough })) do
      rows[#rows + 1] = { { i == 1 and ' │ ' or ' ┆ ', 'GatepostDim' }, { part, 'GatepostSubject' } }
    end
    if #rows >= enough then
      break
    end
  end
  return rows
end

---@param approval gatepost.Approval
---@param width integer
---@return gatepost.Row[]
local function reasons(approval, width)
  local high = approval.risk == 'high' or approval.risk == 'forbidden'
  local group = high and 'GatepostDeny' or approval.risk and 'GatepostWarn' or nil
  local rows, said = paragraph(approval.reason, group, width), {}
  for _, finding in ipairs(approval.findings or {}) do
    if not said[finding.reason] and not approval.reason:find((finding.reason:gsub('%.$', '')), 1, true) then
      said[finding.reason] = true
      vim.list_extend(rows, paragraph(finding.reason, group, width))
    end
  end
  vim.list_extend(rows, paragraph(approval.undo, 'GatepostDim', width))
  vim.list_extend(rows, paragraph(approval.purpose, 'GatepostDim', width))
  return rows
end

---@param diff gatepost.Diff
---@return string
function M.diff_title(diff)
  local name = diff.path:find('^/') and vim.fn.fnamemodify(diff.path, ':~:.') or diff.path
  name = diff.oldPath and diff.oldPath .. ' → ' .. name or name
  local added, removed = diff.added, diff.removed
  for hunk in pairs(diff.dropped or {}) do
    added, removed = added - #diff.hunks[hunk].added, removed - diff.hunks[hunk].removed
  end
  return ('%s %s  +%d −%d'):format(diff.change, name, added, removed)
end

local diff_groups = { ['+'] = 'GatepostAdded', ['-'] = 'GatepostRemoved', ['@'] = 'GatepostDim' }

---@param preview? gatepost.Preview
---@param width integer
---@param hunks integer how many lines of each diff to include
---@return gatepost.Row[]
local function preview_rows(preview, width, hunks)
  if not preview then
    return {}
  end
  local rows = {}
  for _, impact in ipairs(preview.impacts) do
    vim.list_extend(rows, paragraph(impact.title .. (impact.partial and ' (partial)' or ''), 'GatepostTitle', width))
    vim.list_extend(rows, paragraph(table.concat(impact.lines, '\n'), nil, width, { { '   ' } }))
  end
  for _, diff in ipairs(preview.files) do
    vim.list_extend(rows, paragraph(M.diff_title(diff), 'GatepostTitle', width))
    vim.list_extend(rows, paragraph(diff.note, 'GatepostWarn', width))
    local left, start = hunks, diff.unified:find('%f[^\n%z]@@')
    for line in diff.unified:sub(start or #diff.unified + 1):gmatch('[^\n]+') do
      if left == 0 then
        break
      end
      for _, part in ipairs(text.wrap(line, width - 2)) do
        rows[#rows + 1] = { { ' ' }, { part, diff_groups[line:sub(1, 1)] } }
      end
      left = left - 1
    end
  end
  if preview.pending or #preview.files + #preview.impacts == 0 then
    vim.list_extend(rows, paragraph(preview.summary, 'GatepostDim', width))
  end
  return rows
end

---@param choice gatepost.Choice
---@param ready boolean
---@return gatepost.Row
local function choice_row(choice, ready)
  local group = not ready and 'GatepostDim' or choice.allows and 'GatepostAllow' or 'GatepostDeny'
  return { { ' ' }, { '[' .. choice.key .. ']', group }, { ' ' } }
end

---Gives each choice a row, with what it covers beside or below it.
---@param choices gatepost.Choice[]
---@param width integer
---@param ready boolean
---@return gatepost.Row[]
local function choices_in_full(choices, width, ready)
  local rows, column = {}, 0
  for _, choice in ipairs(choices) do
    local label = text.width(choice.label)
    column = label <= width / 3 and math.max(column, label) or column
  end
  for _, choice in ipairs(choices) do
    local lead, gap = choice_row(choice, ready), column - text.width(choice.label)
    if gap >= 0 and choice.covers ~= '' then
      lead[#lead + 1] = { choice.label .. (' '):rep(gap + 2) }
    else
      vim.list_extend(rows, paragraph(choice.label, nil, width, lead))
      lead = { { (' '):rep(column + 7) } }
    end
    vim.list_extend(rows, paragraph(choice.covers, 'GatepostDim', width, lead))
  end
  return rows
end

---Sets the choices side by side.
---@param choices gatepost.Choice[]
---@param width integer
---@param ready boolean
---@return gatepost.Row[]
local function choices_in_brief(choices, width, ready)
  local rows, used = {}, math.huge
  for _, choice in ipairs(choices) do
    local needs = text.width(choice.label) + 7
    if used + needs > width then
      rows[#rows + 1], used = {}, 0
    else
      table.insert(rows[#rows], { '  ' })
    end
    used = used + needs
    vim.list_extend(vim.list_extend(rows[#rows], choice_row(choice, ready)), { { choice.label } })
  end
  return rows
end

---@class gatepost.Layout
---@field width integer
---@field height integer the rows there are room for
---@field ready boolean whether keys answer yet
---@field replaced? boolean whether it stands where the user was reading a call that went unanswered
---@field titled boolean whether the title goes here, being too long for the border
---@field inline boolean whether the diffs have a window of their own

---Gives up detail until the warnings and choices fit on the screen too.
---@param approval gatepost.Approval
---@param layout gatepost.Layout
---@return gatepost.Row[]
function M.overview(approval, layout)
  local width = layout.width
  local title = layout.titled and paragraph(approval.title, 'GatepostTitle', width) or {}
  local elsewhere = approval.cwd and approval.cwd ~= client.root() -- the title names the project
  local cwd = elsewhere and 'in ' .. vim.fn.fnamemodify(approval.cwd, ':~') or nil
  local place = paragraph(cwd, 'GatepostDim', width, { { '   ' } })
  local what, why = subject(approval, width), reasons(approval, width)
  local preview = preview_rows(approval.preview, width, layout.inline and 0 or SECTION_ROWS + 2)
  local warning_mark = { { ' ! ', 'GatepostWarn' } }
  local warnings = paragraph(table.concat(approval.warnings or {}, '\n'), 'GatepostWarn', width, warning_mark)
  if #preview > MIN_SECTION_ROWS + 1 and #approval.preview.files + #approval.preview.impacts > 1 then
    preview = vim.list_extend(paragraph(approval.preview.summary, 'GatepostWarn', width), preview) -- the rest may be cut
  end
  local function compose(limit, choices)
    return sections({
      title,
      vim.list_extend(vim.list_slice(cut(what, limit, 'v', width)), place),
      approval.explanation and cut(why, limit, 'e', width) or why,
      cut(preview, limit, 'd', width),
      warnings,
      layout.replaced and paragraph(REPLACED, 'GatepostWarn', width, warning_mark)
        or choices(approval.choices, width, layout.ready),
    })
  end
  local rows = compose(SECTION_ROWS, layout.inline and choices_in_brief or choices_in_full)
  for limit = SECTION_ROWS, MIN_SECTION_ROWS, -1 do
    rows = #rows > layout.height and compose(limit, choices_in_brief) or rows
  end
  return rows
end

---The pages behind the overview, by their key. `rows` is called only if the approval has `field`.
---@type { key: string, name: string, field: string, rows: fun(value: any, width: integer): gatepost.Row[] }[]
M.details = {
  {
    key = 'e',
    name = 'explain',
    field = 'explanation',
    rows = function(explanation, width)
      return paragraph(explanation, nil, width)
    end,
  },
  {
    key = 'v',
    name = 'view whole',
    field = 'subject',
    rows = function(whole)
      return vim.tbl_map(function(line)
        return { { line } }
      end, text.lines(whole.full))
    end,
  },
  {
    key = 'd',
    name = 'full preview',
    field = 'preview',
    rows = function(preview, width)
      return preview_rows(preview, width, 2 ^ 31)
    end,
  },
}

return M
