// As with the vendor, Matmul's names come only with lib/matmul_intf.h, so that other kernels may use them as their own.
// Provides: Matmul MatmulImpl MatmulType SparseMatmulType MatmulConfig MatmulApiStaticTiling MatmulCallBackFunc
// Provides: CubeFormat LayoutMode BatchMode IterateOrder CFG_NORM CFG_MDL CFG_IBSHARE_NORM MM_CFG_BB GetMMConfig
// Provides: GetNormalConfig GetMDLConfig GetSpecialMDLConfig GetIBShareNormConfig GetBasicConfig GetMmDstType
// Provides: REGIST_MATMUL_OBJ REGIST_MATMUL_OBJ_STATIC REGIST_CUBE_OBJ clearWorkspace MatmulClient MatmulTypeWithScale
#pragma once
#define ASCEMU_NAMES_MATMUL
