# Describes the cmdlets of a JSON list, and every alias.
param($In, $Out)

$cmdlets = @{}
foreach ($name in [IO.File]::ReadAllText($In) | ConvertFrom-Json) {
    $command = Get-Command $name -CommandType Cmdlet -ErrorAction Ignore
    if (-not $command) { continue }
    $cmdlets[$name] = @(foreach ($p in $command.Parameters.Values) {
        @{
            Names     = @($p.Name) + $p.Aliases
            Switch    = $p.SwitchParameter
            Dynamic   = $p.IsDynamic
            Positions = @($p.ParameterSets.Values.Position | Where-Object { $_ -ge 0 })
        }
    })
}
$aliases = @{}
Get-Alias | ForEach-Object { $aliases[$_.Name] = $_.Definition }
[IO.File]::WriteAllText($Out, (ConvertTo-Json -Depth 5 -Compress @{ Cmdlets = $cmdlets; Aliases = $aliases }))
