-- The one `gatepost serve` of this Neovim, behind the built-in LSP client.
local config = require('gatepost.config')
local notice = require('gatepost.notice')

local M = {}

M.PROTOCOL = 1
local MAX_CRASHES = 3 -- in a row, each within STABLE_MS of its start
local STABLE_MS = 60000

---@class gatepost.Listener
---@field handlers table<string, fun(params: any)> by method; a request is answered with null
---@field started fun()
---@field stopped fun()

---@type gatepost.Status? nil while no server runs
M.status = nil
---@type string? why no server runs
M.failure = 'require("gatepost").setup() has not been called'

---@type { id?: integer, root?: string, rpc?: vim.lsp.rpc.PublicClient, backlog: function[] }?
local server
local crashes = 0

---Returns the repository that holds the current directory, or else that directory.
---Never the home or what lies above it: every file would count as inside the project.
---@return string?
function M.root()
  local cwd = vim.fn.getcwd(-1, -1)
  local home = vim.uv.fs_realpath(vim.uv.os_homedir() or '') or ''
  for _, dir in ipairs({ vim.fs.root(cwd, '.git') or cwd, cwd }) do
    if not vim.startswith(vim.fs.normalize(home) .. '/', (vim.fs.normalize(dir):gsub('/*$', '/', 1))) then
      return dir
    end
  end
end

---@param root? string
---@return lsp.WorkspaceFolder[]
local function folders(root)
  return { root and { uri = vim.uri_from_fname(root), name = root } }
end

---@param method string
---@param params? table
function M.notify(method, params)
  if server and server.rpc then
    server.rpc.notify(method, params)
  end
end

---@param method string
---@param params? table
---@param done? fun(result: any)
---@param failed? fun(message: string) by default the user is told
function M.request(method, params, done, failed)
  failed = failed or notice.fail
  if not server then
    return failed(M.failure or 'the server is not running')
  elseif not server.rpc then
    return table.insert(server.backlog, function()
      M.request(method, params, done, failed)
    end)
  end
  server.rpc.request(method, params, function(err, result)
    if err then
      failed(err.message)
    elseif done then
      done(result)
    end
  end)
end

---Moves the window to the current directory's repository.
function M.follow_directory()
  local root = M.root()
  if server and server.rpc and root ~= server.root then
    M.notify(
      'workspace/didChangeWorkspaceFolders',
      { event = { added = folders(root), removed = folders(server.root) } }
    )
    server.root = root
  end
end

---@param listener gatepost.Listener
---@param failure string
local function stop(listener, failure)
  local old = server
  server, M.status, M.failure = nil, nil, failure
  listener.stopped()
  local client = old and old.id and vim.lsp.get_client_by_id(old.id)
  if client then
    client.rpc.terminate()
  end
end

---Starts the server, in place of one that runs.
---@param listener gatepost.Listener
function M.start(listener)
  local cmd = vim.fs.normalize(config.options.cmd)
  stop(listener, ('%s was not found. See :help gatepost-setup'):format(cmd))
  if vim.fn.executable(cmd) == 0 then
    return notice.mention('Gatepost: ' .. M.failure, vim.log.levels.WARN)
  end
  local this, started = { root = M.root(), backlog = {} }, vim.uv.now()
  server, M.failure = this, nil

  local handlers = {}
  for method, handle in pairs(listener.handlers) do
    handlers[method] = function(_, params)
      if server == this then
        handle(params)
      end
      return vim.NIL
    end
  end

  local function initialized(client, result)
    if server ~= this then
      return
    elseif vim.tbl_get(result, 'capabilities', 'experimental', 'gatepost', 'version') ~= M.PROTOCOL then
      stop(listener, 'the plugin and the binary are from different releases. Update both.')
      return notice.fail(M.failure)
    end
    this.rpc = client.rpc
    M.follow_directory()
    listener.started()
    for _, request in ipairs(this.backlog) do
      request()
    end
  end

  local function exited(code, signal)
    if server ~= this or vim.v.exiting ~= vim.NIL then
      return
    end
    stop(listener, 'the server stopped. :Gatepost restart starts it; the LSP log may say why.')
    crashes = vim.uv.now() - started < STABLE_MS and crashes + 1 or 1
    if (code ~= 0 or signal ~= 0) and crashes <= MAX_CRASHES then
      M.start(listener)
    else
      notice.mention('Gatepost: ' .. M.failure, vim.log.levels.WARN)
    end
  end

  local lsp = {
    name = 'gatepost',
    cmd = { vim.fn.exepath(cmd), 'serve' },
    root_dir = this.root,
    capabilities = vim.tbl_extend('force', vim.lsp.protocol.make_client_capabilities(), {
      experimental = { gatepost = { approval = true, trustPrompt = true } },
    }),
    handlers = handlers,
    on_init = initialized,
    on_exit = vim.schedule_wrap(exited),
  }
  if vim.fn.has('nvim-0.11') == 1 then
    this.id = vim.lsp.start(lsp, {
      attach = false,
      reuse_client = function()
        return false
      end,
    })
  else
    this.id = vim.lsp.start_client(lsp) ---@diagnostic disable-line: deprecated
  end
  if not this.id then
    stop(listener, cmd .. ' could not be started.')
  end
end

return M
