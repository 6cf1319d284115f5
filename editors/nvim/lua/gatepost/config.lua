---@class gatepost.Options
---@field cmd? string the gatepost binary: a name on PATH, or a path
---@field auto_open? boolean false leaves approvals waiting for `:Gatepost`
---@field bell? boolean false keeps the terminal from ringing when an agent waits
---@field signs? boolean false leaves unreviewed changes unmarked
---@field border? string|string[] as in `nvim_open_win()`

local M = {}

local defaults = { cmd = 'gatepost', auto_open = true, bell = true, signs = true, border = 'rounded' }
local types = {
  cmd = { 'string' },
  auto_open = { 'boolean' },
  bell = { 'boolean' },
  signs = { 'boolean' },
  border = { 'string', 'table' },
}

M.options = defaults

---Raises an error that names an unknown or mistyped option.
---@param options gatepost.Options
function M.set(options)
  for name, value in pairs(options) do
    if not types[name] then
      error(('gatepost: there is no option %q; see :help gatepost-options'):format(name), 0)
    elseif not vim.list_contains(types[name], type(value)) then
      error(('gatepost: the option %q must be a %s'):format(name, table.concat(types[name], ' or ')), 0)
    end
  end
  M.options = vim.tbl_extend('force', defaults, options)
end

return M
