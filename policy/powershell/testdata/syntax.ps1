# For each line of a JSON list, lists what its syntax tree holds, in the words of real_test.go. It runs none of them.
using namespace System.Management.Automation.Language
param($In, $Out)

$results = foreach ($line in [IO.File]::ReadAllText($In) | ConvertFrom-Json -DateKind String) {
    $errors = $null
    $tree = [Parser]::ParseInput($line, [ref]$null, [ref]$errors)
    $items = @(if (-not $errors) {
        foreach ($n in $tree.FindAll([Func[Ast, bool]] { $true }, $true)) {
            if ($n -is [StringConstantExpressionAst]) {
                if ($n.Parent -isnot [MemberExpressionAst] -or $n.Parent.Member -ne $n) { 'string ' + $n.Value }
            } elseif ($n -is [VariableExpressionAst]) {
                $(if ($n.Splatted) { 'splat ' } else { 'variable ' }) + $n.VariablePath.UserPath
            } elseif ($n -is [CommandAst]) {
                'command ' + ($n.CommandElements.Extent.Text -join '¦')
            } elseif ($n -is [CommandParameterAst]) {
                'parameter -' + $n.ParameterName
            } elseif ($n -is [ConstantExpressionAst]) {
                'string ' + $n.Extent.Text
            } elseif ($n -is [FileRedirectionAst]) {
                'file ' + $n.Append + ' ' + $n.Location.Extent.Text
            } elseif ($n -is [InvokeMemberExpressionAst]) {
                'method ' + $n.Static + ' ' + $n.Member.Value + ' ' + $n.Arguments.Count
            } elseif ($n -is [MemberExpressionAst]) {
                'property ' + $n.Static + ' ' + $n.Member.Value
            } elseif ($n -is [TypeExpressionAst] -or $n -is [TypeConstraintAst] -and $n.Parent -isnot [CatchClauseAst]) {
                'type ' + $n.TypeName.Extent.Text
            } elseif ($n -is [AssignmentStatementAst]) {
                'assignment ' + $n.Left.Extent.Text
            } elseif ($n -is [ScriptBlockExpressionAst]) {
                'block ' + $n.Extent.Text
            } elseif ($n -is [PipelineAst] -and $n.PipelineElements.Count -gt 1) {
                'pipeline ' + $n.PipelineElements.Count
            }
        }
    })
    @{ Valid = -not $errors; Items = $items }
}
[IO.File]::WriteAllText($Out, (ConvertTo-Json -Depth 3 -Compress @($results)))
